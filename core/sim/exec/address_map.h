#pragma once

#include <cstdint>

/// The addresses that a kernel sees. They are never this process's, and lie above all those of a whole program's host
/// code, which keep their meaning where that memory is attached.
///
/// Each array starts in the middle of a wide slot of its own, so the top bits of an address name the array that it
/// was derived from, even when the index is far out of bounds or negative.
namespace kp::sim::addresses {

inline constexpr unsigned slotShift = 38;

inline constexpr std::uint64_t mostRegionBytes = std::uint64_t{1} << (slotShift - 1);
inline constexpr std::size_t mostSharedArrays = 511;

inline constexpr std::uint64_t hostAddressEnd = std::uint64_t{1} << 47U;

/// SharedSlot is for a shared address whose array is not known.
enum GenericSlot : std::uint64_t {
    LocalSlot = hostAddressEnd >> slotShift,
    FunctionSlot,
    SharedSlot,
    FirstSharedArraySlot,
    FirstRegionSlot = FirstSharedArraySlot + mostSharedArrays
};

constexpr std::uint64_t slotOf(std::uint64_t generic) {
    return generic >> slotShift;
}

constexpr std::uint64_t originOf(std::uint64_t slot) {
    return (slot << slotShift) + (std::uint64_t{1} << (slotShift - 1));
}

/// A global, constant or kernel parameter address is its own generic address.
constexpr std::uint64_t ofRegion(std::size_t region) {
    return originOf(FirstRegionSlot + region);
}

constexpr std::uint64_t ofFunction(std::uint32_t function) {
    return originOf(FunctionSlot) + function;
}

// Shared and local addresses have 32 bits, and are generic once their window is added.
inline constexpr std::uint64_t sharedWindow = originOf(SharedSlot);
inline constexpr std::uint64_t localWindow = originOf(LocalSlot);
inline constexpr std::uint32_t localOrigin = 1U << 30U;

/// A shared address is an offset in the block's shared memory, as on a GPU, since kernels do arithmetic on its bits.
/// The array that it was derived from is kept beside it as a tag (shared_tags.h), which is 0 where that is not known.
constexpr std::uint64_t tagOfSharedArray(std::size_t array) {
    return (array + FirstSharedArraySlot - SharedSlot) << slotShift;
}

constexpr std::size_t sharedArrayOfTag(std::uint64_t tag) {
    return slotOf(tag) + SharedSlot - FirstSharedArraySlot;
}

/// Extends an offset's sign in a way that vectorises.
inline constexpr std::uint64_t sharedSignBias = 1U << 31U;

/// A GPU keeps only the low half of a shared address, so that `tile[threadIdx.x - 1]` wraps round.
constexpr std::uint64_t genericOfShared(std::uint64_t offset, std::uint64_t tag) {
    return ((offset + sharedSignBias) & UINT32_MAX) - sharedSignBias + sharedWindow + tag;
}

constexpr bool isSharedSlot(std::uint64_t slot) {
    return slot >= SharedSlot && slot < FirstRegionSlot;
}

/// Arrays lie this far apart, so that an address without a tag that is just outside one is not inside another.
inline constexpr std::uint32_t sharedArrayGap = 128;

/// What mapa adds to a shared address, to lead to the same place in another block of the cluster.
inline constexpr unsigned rankShift = 24;
inline constexpr std::uint32_t mostRanks = 63;

constexpr std::uint32_t windowOfRank(std::uint32_t rank) {
    return (rank + 1) << rankShift;
}

/// The reverse, which is past every rank for an address of the thread's own block, even one just below 0.
constexpr std::uint32_t rankOfShared(std::uint64_t address) {
    return ((static_cast<std::uint32_t>(address) + (1U << (rankShift - 1))) >> rankShift) - 1;
}

} // namespace kp::sim::addresses

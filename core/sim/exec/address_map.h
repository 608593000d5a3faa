#pragma once

#include <cstdint>

/// The addresses that a kernel sees. They are never the host's.
///
/// Each array starts in the middle of a wide slot of its own, so the top bits of an address name the array that it
/// was derived from, even when the index is far out of bounds or negative.
namespace kp::sim::addresses {

inline constexpr unsigned slotShift = 38;

inline constexpr std::uint64_t mostRegionBytes = std::uint64_t{1} << (slotShift - 1);
/// Slot 0 holds the null pointer.
enum GenericSlot : std::uint64_t { SharedSlot = 1, LocalSlot, FunctionSlot, FirstRegionSlot };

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

inline constexpr unsigned sharedSlotShift = 23;
inline constexpr std::size_t mostSharedArrays = (std::size_t{1} << (32 - sharedSlotShift)) - 1;

constexpr std::uint32_t ofSharedArray(std::size_t array) {
    return static_cast<std::uint32_t>(((array + 1) << sharedSlotShift) + (1U << (sharedSlotShift - 1)));
}

/// Past every array where the address lies in none's slot.
constexpr std::size_t sharedArrayAt(std::uint32_t address) {
    return std::size_t{address >> sharedSlotShift} - 1;
}

} // namespace kp::sim::addresses

#pragma once

#include "core/sim/exec/address_map.h"
#include "core/sim/exec/cluster.h"

/// From a warp's addresses to offsets in regions. This is the only way from a kernel's address to the host's memory.
/// It is inline so that each instruction gets it in vector form.
namespace kp::sim {

/// The region that an address was derived from, and the address of its first byte.
struct Window {
    const Region* region = nullptr;
    std::uint64_t origin = 0;
};

inline Window windowAt(const Warp& warp, ptx::Space space, std::uint64_t address) {
    const Block& block = *warp.block;
    const std::uint64_t slot = addresses::slotOf(address);
    const bool isGeneric = space == ptx::Space::Generic;
    if (space == ptx::Space::Shared || (isGeneric && addresses::isSharedSlot(slot))) {
        const std::uint32_t rank = addresses::rankOfShared(address);
        const bool isRemote = rank < block.cluster().size() && rank != block.rank();
        const std::uint32_t window = isRemote ? addresses::windowOfRank(rank) : 0;
        const std::size_t array = slot == addresses::SharedSlot
                                      ? block.sharedArrayNear(static_cast<std::uint32_t>(address) - window)
                                      : slot - addresses::FirstSharedArraySlot;
        if (array >= block.sharedArrays().size())
            return {};
        const Region& region = (isRemote ? block.cluster().block(rank) : block).sharedArrays()[array];
        return {&region, addresses::originOf(slot) + window + region.sharedOffset};
    }
    if (space == ptx::Space::Local || (isGeneric && slot == addresses::LocalSlot))
        return {&block.localMemory(warp), (isGeneric ? addresses::localWindow : 0) + addresses::localOrigin};
    const std::span<const Region> regions = block.launch().memory.regions();
    if (slot - addresses::FirstRegionSlot >= regions.size()) {
        const Region* const attached = block.launch().memory.attachedNear(address);
        return {attached, attached != nullptr ? attached->hostAddress : 0};
    }
    return {&regions[slot - addresses::FirstRegionSlot], addresses::originOf(slot)};
}

/// Shared ones come out generic, and so carry their tags.
inline Lanes<std::uint64_t> computeAddresses(const Warp& warp, const Address& address) {
    Lanes<std::uint64_t> result;
    // This is genericOfShared(), with all that is the same for each lane worked out once.
    const bool isShared = address.space == ptx::Space::Shared;
    const std::uint64_t bias = isShared ? addresses::sharedSignBias : 0;
    const std::uint64_t displacement = static_cast<std::uint64_t>(address.displacement) + bias;
    const std::uint64_t kept = isShared || address.space == ptx::Space::Local ? UINT32_MAX : UINT64_MAX;
    const Lanes<std::uint64_t>& tags = warp.registers.read<std::uint64_t>(address.sharedTag);
    const bool hasOneTag = address.sharedTag.bank == Bank::Constants;
    const std::uint64_t window = isShared ? addresses::sharedWindow - bias + (hasOneTag ? tags[0] : 0) : 0;
    if (address.base.isWide) {
        const Lanes<std::uint64_t>& base = warp.registers.read<std::uint64_t>(address.base);
        for (unsigned lane = 0; lane < warpLanes; ++lane)
            result[lane] = ((base[lane] + displacement) & kept) + window;
    } else {
        const Lanes<std::uint32_t>& base = warp.registers.read<std::uint32_t>(address.base);
        for (unsigned lane = 0; lane < warpLanes; ++lane)
            result[lane] = ((base[lane] + displacement) & kept) + window;
    }
    if (isShared && !hasOneTag) [[unlikely]] {
        for (unsigned lane = 0; lane < warpLanes; ++lane)
            result[lane] += tags[lane];
    }
    return result;
}

/// One lane's part of that.
inline std::uint64_t addressOf(const Warp& warp, const Address& address, unsigned lane) {
    const std::uint64_t sum = (address.base.isWide ? warp.registers.read<std::uint64_t>(address.base)[lane]
                                                   : warp.registers.read<std::uint32_t>(address.base)[lane]) +
                              static_cast<std::uint64_t>(address.displacement);
    if (address.space == ptx::Space::Shared)
        return addresses::genericOfShared(sum, warp.registers.read<std::uint64_t>(address.sharedTag)[lane]);
    return address.space == ptx::Space::Local ? sum & UINT32_MAX : sum;
}

/// Fills `offsets`, and gives those of `lanes` whose access is aligned and lies wholly inside the window's region.
inline LaneMask placeLanes(const Warp& warp, const Window& window, LaneMask lanes, unsigned bytes,
                           const Lanes<std::uint64_t>& addresses, Lanes<std::uint64_t>& offsets) {
    const std::uint64_t misalignment = bytes - 1;
    const std::uint64_t origin = window.origin;
    if (window.region->space == ptx::Space::Local) {
        const Lanes<Frame>& frames = warp.block->calls(warp).framesAt(warp.flow->current.depth);
        const std::uint64_t stride = warp.block->program().stackBytes;
        return lanes & lanesWhere([&](unsigned lane) {
                   const std::uint64_t offset = addresses[lane] - origin;
                   offsets[lane] = offset + lane * stride;
                   return offset < frames[lane].stackEnd && offset + bytes <= frames[lane].stackEnd &&
                          (offset & misalignment) == 0;
               });
    }
    if (window.region->bytes < bytes)
        return 0;
    // An offset that is negative or past the last makes the top bit of one of the two terms.
    const std::uint64_t last = window.region->bytes - bytes;
    std::uint64_t anyOffset = 0;
    std::uint64_t anyRoom = 0;
    for (unsigned lane = 0; lane < warpLanes; ++lane) {
        const std::uint64_t offset = addresses[lane] - origin;
        offsets[lane] = offset;
        anyOffset |= offset;
        anyRoom |= last - offset;
    }
    if (((anyOffset | anyRoom) >> 63U) == 0 && (anyOffset & misalignment) == 0)
        return lanes;
    return lanes &
           lanesWhere([&](unsigned lane) { return (offsets[lane] <= last) & ((offsets[lane] & misalignment) == 0); });
}

inline bool allows(const Region& region, AccessKind kind) {
    return region.space == ptx::Space::Constant ? kind == AccessKind::Load
                                                : region.space != ptx::Space::Local || kind != AccessKind::Atomic;
}

/// Works out what is wrong with the lane's address, and tells the block.
void rejectAccess(Warp& warp, const Instruction& step, AccessKind kind, const Transfer& transfer, unsigned lane,
                  std::uint64_t address);

/// Calls `visit(Access&)` for each region that the lanes reach, and rejects the other lanes.
template <typename Visit>
void forEachRegion(Warp& warp, const Instruction& step, AccessKind kind, const Transfer& transfer,
                   const Lanes<std::uint64_t>& addresses, const Visit& visit) {
    bool isFirst = true;
    for (LaneMask remaining = transfer.lanes; remaining != 0;) {
        const unsigned leader = firstLane(remaining);
        const Window window = windowAt(warp, transfer.space, addresses[leader]);
        Lanes<std::uint64_t> offsets;
        const bool isUsable = window.region != nullptr && allows(*window.region, kind);
        const LaneMask placed = isUsable ? placeLanes(warp, window, remaining, transfer.bytes, addresses, offsets) : 0;
        if (placed != 0) {
            Access access{*window.region, kind, transfer.ordering, placed, transfer.bytes, offsets};
            access.continuesRequest = !std::exchange(isFirst, false);
            if (kind != AccessKind::Load && window.region->space == ptx::Space::Global)
                warp.block->noteGlobalWrite(access);
            visit(access);
        }
        if (!hasLane(placed, leader))
            rejectAccess(warp, step, kind, transfer, leader, addresses[leader]);
        remaining &= ~(placed | laneBit(leader));
    }
}

/// What a strong write or read does besides: it tells the observers, orders the host's memory, and notes a poll.
void beforeStrongWrite(Warp& warp, const Access& access);
void afterStrongRead(Warp& warp, const Instruction& step, const Access& access, std::uint64_t whatWasSeen,
                     LaneMask swapped = 0);

template <unsigned Bytes>
void gather(const Access& access, std::uint8_t* __restrict data) {
    const std::uint8_t* const base = access.region.data;
    const Lanes<std::uint64_t>& offsets = access.offsets;
    forEachLaneUnrolled(access.lanes,
                        [&](unsigned lane) { std::memcpy(data + lane * Bytes, base + offsets[lane], Bytes); });
}

template <unsigned Bytes>
void scatter(const Access& access, const std::uint8_t* __restrict data) {
    std::uint8_t* const base = access.region.data;
    const Lanes<std::uint64_t>& offsets = access.offsets;
    forEachLaneUnrolled(access.lanes,
                        [&](unsigned lane) { std::memcpy(base + offsets[lane], data + lane * Bytes, Bytes); });
}

/// loadLanes() for a width that is known when compiling.
template <unsigned Bytes>
void loadLanesOf(Warp& warp, const Instruction& step, const Transfer& transfer, const Lanes<std::uint64_t>& addresses,
                 LaneData& data) {
    LaneMask missing = transfer.lanes;
    forEachRegion(warp, step, AccessKind::Load, transfer, addresses, [&](const Access& access) {
        gather<Bytes>(access, data.data());
        missing &= ~access.lanes;
        if (warp.block->isWatched())
            warp.block->announceAccess(warp, step, access);
        if (transfer.ordering != Ordering::Weak) {
            const unsigned lane = firstLane(access.lanes);
            afterStrongRead(warp, step, access,
                            addresses[lane] ^ std::hash<std::string_view>()(asText({&data[lane * Bytes], Bytes})));
        }
    });
    forEachLane(missing, [&](unsigned lane) { std::memset(&data[lane * Bytes], 0, Bytes); });
}

template <unsigned Bytes>
void storeLanesOf(Warp& warp, const Instruction& step, const Transfer& transfer, const Lanes<std::uint64_t>& addresses,
                  const LaneData& data) {

    forEachRegion(warp, step, AccessKind::Store, transfer, addresses, [&](Access& access) {
        access.stored = &data;
        if (warp.block->isWatched())
            warp.block->announceAccess(warp, step, access);
        if (transfer.ordering != Ordering::Weak)
            beforeStrongWrite(warp, access);
        scatter<Bytes>(access, data.data());
    });
}

} // namespace kp::sim

#include "core/sim/exec/transfer.h"

#include "core/sim/exec/placement.h"

namespace kp::sim {

Lanes<std::uint64_t> addressesOf(const Warp& warp, const Instruction& step) {
    return computeAddresses(warp, step.address);
}

void loadLanes(Warp& warp, const Instruction& step, const Transfer& transfer, const Lanes<std::uint64_t>& addresses,
               LaneData& data) {
    constexpr std::array byWidth{loadLanesOf<1>, loadLanesOf<2>,  loadLanesOf<4>,
                                 loadLanesOf<8>, loadLanesOf<16>, loadLanesOf<32>};
    byWidth.at(std::countr_zero(transfer.bytes))(warp, step, transfer, addresses, data);
}

void storeLanes(Warp& warp, const Instruction& step, const Transfer& transfer, const Lanes<std::uint64_t>& addresses,
                const LaneData& data) {
    constexpr std::array byWidth{storeLanesOf<1>, storeLanesOf<2>,  storeLanesOf<4>,
                                 storeLanesOf<8>, storeLanesOf<16>, storeLanesOf<32>};
    byWidth.at(std::countr_zero(transfer.bytes))(warp, step, transfer, addresses, data);
}

void rejectAccess(Warp& warp, const Instruction& step, AccessKind kind, const Transfer& transfer, unsigned lane,
                  std::uint64_t address) {
    using enum BadAccess::Problem;
    const Window window = windowAt(warp, transfer.space, address);
    BadAccess bad{NoRegion, kind, lane, transfer.bytes, transfer.space, address, window.region};
    if (window.region == nullptr) {
        bad.region = windowAt(warp, ptx::Space::Generic, address).region;
        bad.problem = bad.region != nullptr ? WrongSpace : NoRegion;
    } else {
        const bool isLocal = window.region->space == ptx::Space::Local;
        const std::uint64_t offset = address - window.origin;
        bad.offset = static_cast<std::int64_t>(offset);
        bad.regionBytes =
            isLocal ? warp.block->calls(warp).framesAt(warp.flow->current.depth)[lane].stackEnd : window.region->bytes;
        if (!allows(*window.region, kind))
            bad.problem = isLocal ? WrongSpace : ReadOnly;
        else
            bad.problem = offset < bad.regionBytes && offset % transfer.bytes != 0 ? Misaligned : OutOfBounds;
    }
    warp.block->noteBadAccess(warp, step, bad);
}

void beforeStrongWrite(Warp& warp, const Access& access) {
    warp.block->announce(&Observer::onSignal, warp, access);
    std::atomic_thread_fence(std::memory_order_release);
}

void afterStrongRead(Warp& warp, const Instruction& step, const Access& access, std::uint64_t whatWasSeen,
                     LaneMask swapped) {
    std::atomic_thread_fence(std::memory_order_acquire);
    warp.block->announce(&Observer::onListen, warp, step, access, swapped);
    warp.block->noteStrongRead();
    warp.flow->poll(whatWasSeen);
}

} // namespace kp::sim

#include "core/sim/exec/barriers.h"

#include "core/sim/exec/block.h"
#include <algorithm>

namespace kp::sim {
namespace {

struct Tally {
    std::uint32_t voters = 0;
    std::uint32_t ayes = 0;
};

void giveResult(Warp& warp, const Arrival& arrival, const Tally& tally) {
    const BarrierAction action = arrival.request.action;
    if (action == BarrierAction::CountTrue) {
        Lanes<std::uint32_t> counts;
        counts.fill(tally.ayes);
        warp.registers.write(arrival.step->operands[0], arrival.lanes, counts);
    } else if (action == BarrierAction::AllTrue || action == BarrierAction::AnyTrue) {
        const bool holds = action == BarrierAction::AllTrue ? tally.ayes == tally.voters : tally.ayes > 0;
        warp.registers.setPredicate(arrival.step->operands[0], arrival.lanes, holds ? allLanes : 0);
    }
}

void giveResults(Block& block, std::span<const Arrival> arrivals) {
    Tally tally;
    for (const Arrival& arrival : arrivals) {
        tally.voters += std::popcount(arrival.lanes);
        tally.ayes += std::popcount(arrival.lanes & arrival.request.votes);
    }
    for (const Arrival& arrival : arrivals)
        giveResult(block.warp(arrival.warp->index), arrival, tally);
}

} // namespace

void Barriers::start(unsigned warps) {
    m_liveWarps = static_cast<WarpMask>((std::uint64_t{1} << warps) - 1);
    for (Barrier& barrier : std::span(m_barriers).first(m_usedCount)) {
        if (!barrier.arrivals.empty())
            barrier = {};
    }
}

void Barriers::arrive(Warp& warp, const Instruction& step, BarrierRequest request) {
    Barrier& barrier = m_barriers.at(request.barrier);
    const LaneMask lanes = warp.active;
    const bool waits = request.action != BarrierAction::Arrive;
    if (!waits && (barrier.arrived.at(warp.index) & lanes) == lanes)
        return;
    barrier.arrivals.emplace_back(&warp, lanes, &step, m_block.siteOf(warp, step, firstLane(lanes)), request);
    barrier.reduces = barrier.reduces || request.action >= BarrierAction::CountTrue;
    m_usedCount = std::max(m_usedCount, request.barrier + 1);
    barrier.arrived.at(warp.index) |= lanes;
    if (waits)
        warp.flow->holdAtBarrier(lanes);
    update(barrier, warp);
}

void Barriers::noteExit(const Warp& warp) {
    if (warp.flow->live() == 0)
        m_liveWarps &= ~laneBit(warp.index);
    for (Barrier& barrier : std::span(m_barriers).first(m_usedCount)) {
        if (!barrier.arrivals.empty())
            update(barrier, warp);
    }
}

void Barriers::update(Barrier& barrier, const Warp& warp) {
    const LaneMask arrived = barrier.arrived.at(warp.index);
    if (arrived != 0 && (warp.flow->live() & ~arrived) == 0)
        barrier.complete |= laneBit(warp.index);
    const unsigned threads = barrier.arrivals.back().request.threads;
    if (threads == 0 ? (m_liveWarps & ~barrier.complete) == 0 : std::popcount(barrier.complete) * warpLanes >= threads)
        release(barrier);
}

void Barriers::release(Barrier& barrier) {
    const WarpMask complete = std::exchange(barrier.complete, 0);
    BarrierRelease event{.isForWholeBlock = barrier.arrivals.back().request.threads == 0, .mustBeOneInstruction = true};
    m_leaving.clear();
    m_leaving.swap(barrier.arrivals);
    const auto stays = [&](const Arrival& arrival) { return !hasLane(complete, arrival.warp->index); };
    if (std::ranges::any_of(m_leaving, stays)) {
        std::ranges::copy_if(m_leaving, std::back_inserter(barrier.arrivals), stays);
        std::erase_if(m_leaving, stays);
    }
    if (barrier.reduces)
        giveResults(m_block, m_leaving);
    for (const Arrival& arrival : m_leaving) {
        const BarrierRequest& request = arrival.request;
        barrier.arrived[arrival.warp->index] = 0;
        if (request.action != BarrierAction::Arrive)
            arrival.warp->flow->release(arrival.lanes, Wait::Barrier);
        event.mustBeOneInstruction = event.mustBeOneInstruction && request.isAligned && request.threads == 0;
    }
    event.arrivals = m_leaving;
    m_block.announce(&Observer::onBarrier, event);
}

} // namespace kp::sim

#include "core/sim/exec/cluster.h"

namespace kp::sim {

Cluster::Cluster(Launch& launch, FindingLog& findings)
    : m_lanes(launch.geometry.blocksInCluster() * launch.geometry.warps()) {
    for (unsigned rank = 0; rank < launch.geometry.blocksInCluster(); ++rank)
        m_blocks.push_back(std::make_unique<Block>(launch, findings, *this, rank));
}

void Cluster::start(std::uint64_t firstBlock) {
    if (std::exchange(m_hasArrivals, false) || m_barrierPhase > 0)
        std::ranges::fill(m_lanes, BarrierLanes());
    m_barrierPhase = m_roundsOfBarrierPolls = 0;
    for (const auto& block : m_blocks)
        block->start(firstBlock + block->rank());
}

Round Cluster::runRound() {
    // The library's wait for an mbarrier reads the clock, so its registers never settle.
    constexpr std::uint32_t mostRoundsOfBarrierPolls = 20'000;
    Turns turns;
    for (const auto& block : m_blocks) {
        if (!block->giveTurns(turns))
            return Round::Failed;
    }
    if (std::ranges::all_of(m_blocks, [](const auto& block) { return block->hasEnded(); }))
        return Round::Finished;
    m_roundsOfBarrierPolls = turns.onlyPollBarriers ? m_roundsOfBarrierPolls + 1 : 0;
    if (!turns.haveRun || m_roundsOfBarrierPolls > mostRoundsOfBarrierPolls)
        return Round::Deadlocked;
    // No other cluster can complete an mbarrier, so there is no use in waiting for one.
    return turns.haveWorked || turns.onlyPollBarriers ? Round::Worked : Round::Spun;
}

const Block& Cluster::firstUnfinished() const {
    return **std::ranges::find_if_not(m_blocks, [](const auto& block) { return block->hasEnded(); });
}

std::uint64_t Cluster::stepsRun() const {
    std::uint64_t steps = 0;
    for (const auto& block : m_blocks)
        steps += block->stepsRun();
    return steps;
}

bool Cluster::hasPolled() const {
    return std::ranges::any_of(m_blocks, [](const auto& block) { return block->hasPolled(); });
}

std::uint64_t Cluster::fingerprint() const {
    std::uint64_t fingerprint = 0;
    for (const auto& block : m_blocks)
        fingerprint = fingerprint * 31 + block->fingerprint();
    return fingerprint;
}

void Cluster::arrive(const Warp& warp) {
    BarrierLanes& lanes = m_lanes[indexOf(warp)];
    lanes.arrived |= warp.active;
    lanes.mayPass &= ~warp.active;
    m_hasArrivals = true;
    releaseIfComplete();
}

void Cluster::wait(Warp& warp) {
    BarrierLanes& lanes = m_lanes[indexOf(warp)];
    const LaneMask held = warp.active & ~lanes.mayPass;
    lanes.mayPass &= ~warp.active;
    lanes.waiting |= held;
    if (held != 0)
        warp.flow->holdAtBarrier(held);
}

void Cluster::noteExit() {
    if (m_hasArrivals)
        releaseIfComplete();
}

void Cluster::releaseIfComplete() {
    for (const auto& block : m_blocks) {
        for (unsigned index = 0; index < block->warpCount(); ++index) {
            if (absentLanes(block->warp(index)) != 0)
                return;
        }
    }
    m_hasArrivals = false;
    ++m_barrierPhase;
    for (const auto& block : m_blocks) {
        for (unsigned index = 0; index < block->warpCount(); ++index) {
            Warp& warp = block->warp(index);
            BarrierLanes& lanes = m_lanes[indexOf(warp)];
            warp.flow->release(lanes.waiting, Wait::Barrier);
            lanes = {.mayPass = lanes.arrived & ~lanes.waiting};
        }
    }
}

} // namespace kp::sim

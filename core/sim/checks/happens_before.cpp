#include "core/sim/checks/happens_before.h"

#include <algorithm>

namespace kp::sim {
namespace {

constexpr std::size_t longestLog = 1024;

/// A full log is halved, by dating every other release back to the one before it.
template <typename Release>
void append(std::vector<Release>& log, const Release& release) {
    if (!log.empty() && log.back().clocks == release.clocks)
        return;
    if (log.size() == longestLog) {
        for (std::size_t index = 0; index < longestLog / 2; ++index)
            log[index] = {log[2 * index + 1].clocks, log[2 * index].signal};
        log.resize(longestLog / 2);
    }
    log.push_back(release);
}

template <typename Release, typename IsTooEarly>
bool hasHeard(const std::vector<Release>& log, std::uint64_t signalsHeard, const IsTooEarly& isTooEarly) {
    const auto first = std::partition_point(log.begin(), log.end(), isTooEarly);
    return first != log.end() && first->signal <= signalsHeard;
}

void raise(Lanes<std::uint32_t>& clocks, const Lanes<std::uint32_t>& others) {
    for (unsigned lane = 0; lane < warpLanes; ++lane)
        clocks[lane] = std::max(clocks[lane], others[lane]);
}

} // namespace

void ReleaseLog::add(unsigned warp, const Lanes<std::uint32_t>& clocks, std::uint64_t signal) {
    append(m_byWarp[warp], {clocks, signal});
}

void ReleaseLog::addForWholeBlock(std::uint32_t clock, std::uint64_t signal) {
    append(m_wholeBlock, {clock, signal});
}

bool ReleaseLog::covers(const Touch& touch, std::uint64_t signalsHeard) const {
    if (hasHeard(m_wholeBlock, signalsHeard, [&](const auto& release) { return release.clocks <= touch.clock; }))
        return true;
    const auto log = m_byWarp.find(touch.thread() / warpLanes);
    return log != m_byWarp.end() && hasHeard(log->second, signalsHeard, [&](const auto& release) {
               return release.clocks[touch.thread() % warpLanes] <= touch.clock;
           });
}

HappensBefore::HappensBefore(unsigned warps, GridSignals& signals) : m_signals(signals), m_warps(warps) {}

void HappensBefore::start(std::uint32_t block) {
    std::fill(m_warps.begin(), m_warps.end(), WarpState());
    m_unsignalled = {};
    m_released = {};
    m_block = block;
    m_clock = m_barrierClock = 1;
    m_mostHeard = m_heardByAll = 0;
}

bool HappensBefore::isBefore(const Touch& touch, unsigned thread) const {
    if (isPlainlyBefore(touch, thread))
        return true;
    const WarpState& warp = m_warps[thread / warpLanes];
    const unsigned lane = thread % warpLanes;
    const std::uint64_t heard = std::max(m_heardByAll, warp.signalsHeard[lane]);
    if (touch.block == m_block) {
        const std::uint32_t met =
            std::max(warp.meetingClock, warp.met.empty() ? 0 : warp.met[lane][touch.thread() % warpLanes]);
        return (touch.thread() / warpLanes == thread / warpLanes && touch.clock < met) ||
               (heard > 0 && m_released.covers(touch, heard));
    }
    if (heard == 0)
        return false;
    const std::shared_lock lock(m_signals.mutex);
    const auto log = m_signals.byBlock.find(touch.block);
    return log != m_signals.byBlock.end() && log->second.covers(touch, heard);
}

void HappensBefore::passBarrier() {
    m_barrierClock = ++m_clock;
    m_heardByAll = m_mostHeard;
}

void HappensBefore::meet(unsigned warp, LaneMask lanes, bool isWholeWarp) {
    WarpState& state = m_warps[warp];
    ++m_clock;
    if (m_mostHeard > m_heardByAll) {
        std::uint64_t heard = 0;
        forEachLane(lanes, [&](unsigned lane) { heard = std::max(heard, state.signalsHeard[lane]); });
        forEachLane(lanes, [&](unsigned lane) { state.signalsHeard[lane] = heard; });
    }
    if (isWholeWarp) {
        state.meetingClock = m_clock;
        return;
    }
    state.met.resize(warpLanes);
    Clocks known{};
    forEachLane(lanes, [&](unsigned lane) {
        raise(known, state.met[lane]);
        known[lane] = m_clock;
    });
    forEachLane(lanes, [&](unsigned lane) { state.met[lane] = known; });
}

/// A fence releases the thread's own accesses, and those that a barrier or a meeting has ordered before them.
void HappensBefore::fence(unsigned warp, LaneMask lanes, Scope scope) {
    WarpState& state = m_warps[warp];
    ++m_clock;
    Clocks known;
    known.fill(state.meetingClock);
    forEachLane(lanes, [&](unsigned lane) {
        if (!state.met.empty())
            raise(known, state.met[lane]);
        known[lane] = m_clock;
    });
    for (std::size_t level = 0; level <= static_cast<std::size_t>(scope); ++level) {
        raise(state.fenced.at(level), known);
        m_unsignalled.at(level) = {m_unsignalled.at(level).warps | laneBit(warp), m_barrierClock};
    }
}

void HappensBefore::publish(Scope scope, ReleaseLog& log, std::uint64_t signal) {
    const auto level = static_cast<std::size_t>(scope);
    const Unsignalled pending = std::exchange(m_unsignalled.at(level), {});
    log.addForWholeBlock(pending.barrierClock, signal);
    forEachLane(pending.warps, [&](unsigned warp) { log.add(warp, m_warps[warp].fenced.at(level), signal); });
}

/// Any thread's signal counts for all fences in its block: commonly all fence, pass a barrier, and then one signals.
void HappensBefore::signal() {
    if (m_unsignalled[0].warps == 0)
        return;
    const std::uint64_t signal = ++m_signals.count;
    publish(Scope::Block, m_released, signal);
    if (m_unsignalled[1].warps != 0) {
        const std::scoped_lock lock(m_signals.mutex);
        publish(Scope::Device, m_signals.byBlock[m_block], signal);
    }
}

void HappensBefore::listen(unsigned warp, LaneMask lanes) {
    const std::uint64_t heard = m_signals.count;
    if (heard == 0 || lanes == 0)
        return;
    m_mostHeard = heard;
    forEachLane(lanes, [&](unsigned lane) { m_warps[warp].signalsHeard[lane] = heard; });
}

} // namespace kp::sim

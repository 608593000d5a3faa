#include "core/sim/checks/happens_before.h"

#include <algorithm>
#include <utility>

namespace kp::sim {

namespace {

void raise(Lanes<std::uint32_t>& clocks, const Lanes<std::uint32_t>& others) {
    for (unsigned lane = 0; lane < warpLanes; ++lane)
        clocks[lane] = std::max(clocks[lane], others[lane]);
}

} // namespace

void HappensBefore::Heard::join(const Heard& other) {
    all.join(other.all);
    acquired[0].join(other.acquired[0]);
    acquired[1].join(other.acquired[1]);
}

void HappensBefore::WarpState::dropLocks(LaneMask lanes) {
    holders &= ~lanes;
    unfenced = {unfenced[0] & ~lanes, unfenced[1] & ~lanes};
}

HappensBefore::HappensBefore(unsigned warps, GridSignals& signals) : m_signals(signals), m_warps(warps) {}

void HappensBefore::start(std::uint32_t block) {
    std::fill(m_warps.begin(), m_warps.end(), WarpState());
    m_unsignalled = {};
    m_hasFenced = {};
    m_released = {};
    m_ownFlags = {};
    m_heardByAny = m_heardByAll = {};
    m_hearsOtherBlocks = false;
    m_block = block;
    m_clock = m_barrierClock = 1;
}

Knowledge HappensBefore::heardBy(unsigned thread) const {
    Knowledge heard = m_heardByAll.all;
    if (const WarpState& warp = m_warps[thread / warpLanes]; !warp.heard.empty())
        heard.join(warp.heard[thread % warpLanes].all);
    return heard;
}

Order HappensBefore::orderOf(const Touch& touch, unsigned thread, bool bypassesCaches) const {
    if (isPlainlyBefore(touch, thread))
        return Order::Before;
    if (touch.block == m_block) {
        const WarpState& warp = m_warps[thread / warpLanes];
        const std::uint32_t met = std::max(
            warp.meetingClock, warp.met.empty() ? 0 : warp.met[thread % warpLanes][touch.thread() % warpLanes]);
        const bool hasMet = touch.thread() / warpLanes == thread / warpLanes && touch.clock < met;
        return hasMet ? Order::Before : orderBy(&m_released, touch, thread, bypassesCaches);
    }
    const std::shared_lock lock(m_signals.mutex);
    const auto log = m_signals.byBlock.find(touch.block);
    return orderBy(log != m_signals.byBlock.end() ? &log->second : nullptr, touch, thread, bypassesCaches);
}

Order HappensBefore::orderBy(const ReleaseLog* log, const Touch& touch, unsigned thread, bool bypassesCaches) const {
    const WarpState& warp = m_warps[thread / warpLanes];
    const unsigned lane = thread % warpLanes;
    const bool holdsLock = hasLane(warp.holders, lane);
    const auto hasHeard = [&] { return (touch.block == m_block || m_hearsOtherBlocks) && !heardBy(thread).isEmpty(); };
    const std::optional<std::uint64_t> release = log != nullptr ? log->releaseOf(touch) : std::nullopt;
    if (!release)
        return holdsLock || hasHeard() ? Order::NotReleased : Order::None;
    static const Heard nothing;
    const Heard& own = warp.heard.empty() ? nothing : warp.heard[lane];
    const Scope scope = touch.block == m_block ? Scope::Block : Scope::Device;
    const auto level = static_cast<std::size_t>(scope);
    if (log->hasReached(*release, own.acquired.at(level)) ||
        log->hasReached(*release, m_heardByAll.acquired.at(level))) {
        // Had the two taken the lock in the other order, nothing would have ordered them.
        return holdsLock && touch.isUnfenced(scope) && log->hasSignalled(warp.locks[lane]) ? Order::UnfencedLock
                                                                                           : Order::Before;
    }
    if (log->hasReached(*release, m_heardByAll.all))
        return bypassesCaches || scope == Scope::Block ? Order::Before : Order::BarrierForFence;
    if (log->hasReached(*release, own.all))
        return bypassesCaches && !hasLane(warp.unfenced.at(level), lane) ? Order::Before : Order::NotAcquired;
    return holdsLock || hasHeard() ? Order::OtherFlag : Order::None;
}

void HappensBefore::passBarrier() {
    m_barrierClock = ++m_clock;
    if (!m_heardByAny.all.isEmpty())
        m_heardByAll = m_heardByAny;
}

void HappensBefore::meet(unsigned warp, LaneMask lanes, bool isWholeWarp) {
    WarpState& state = m_warps[warp];
    ++m_clock;
    if (!state.isHeardByAllLanes) {
        Heard heard;
        forEachLane(lanes, [&](unsigned lane) { heard.join(state.heard[lane]); });
        forEachLane(lanes, [&](unsigned lane) { state.heard[lane] = heard; });
        state.isHeardByAllLanes = isWholeWarp;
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

/// A fence releases the thread's own accesses, and those that a barrier, a meeting or a flag has ordered before them.
void HappensBefore::release(unsigned warp, LaneMask lanes, Scope scope) {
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
        m_hasFenced.at(level) = true;
    }
    for (unsigned other = 0; scope == Scope::Device && !state.heard.empty() && other < m_warps.size(); ++other) {
        if (WarpState& theirs = m_warps[other]; theirs.fenced[0] != theirs.fenced[1] && other != warp) {
            theirs.fenced[1] = theirs.fenced[0];
            m_unsignalled[1].warps |= laneBit(other);
        }
    }
}

void HappensBefore::acquire(unsigned warp, LaneMask lanes, Scope scope) {
    WarpState& state = m_warps[warp];
    for (std::size_t level = 0; level <= static_cast<std::size_t>(scope); ++level) {
        state.unfenced.at(level) &= ~lanes;
        if (state.heard.empty() && m_heardByAll.all.isEmpty())
            continue;
        state.heard.resize(warpLanes);
        state.isHeardByAllLanes = false;
        forEachLane(lanes, [&](unsigned lane) {
            const Knowledge heard = heardBy(warp * warpLanes + lane);
            state.heard[lane].acquired.at(level).join(heard);
            m_heardByAny.acquired.at(level).join(heard);
        });
    }
}

void HappensBefore::publish(Scope scope, ReleaseLog& log, std::uint64_t signal) {
    const auto level = static_cast<std::size_t>(scope);
    const Unsignalled pending = std::exchange(m_unsignalled.at(level), {});
    if (pending.warps != 0)
        log.addForWholeBlock(pending.barrierClock, signal);
    forEachLane(pending.warps, [&](unsigned warp) { log.add(warp, m_warps[warp].fenced.at(level), signal); });
}

/// Any thread's signal counts for all fences in its block: commonly all fence, pass a barrier, and then one signals.
void HappensBefore::signal(unsigned warp, LaneMask lanes, const FlagUse& use) {
    WarpState& state = m_warps[warp];
    forEachLane(lanes & state.holders,
                [&](unsigned lane) { state.dropLocks(state.locks[lane] == use.flag ? laneBit(lane) : 0); });
    Knowledge passedOn = m_heardByAll.all;
    forEachLane(state.heard.empty() ? 0 : lanes, [&](unsigned lane) { passedOn.join(state.heard[lane].all); });
    if (!m_hasFenced[0] && passedOn.isEmpty())
        return;
    std::unique_lock lock(m_signals.mutex, std::defer_lock);
    if (use.isGlobal)
        lock.lock();
    const std::uint64_t signal = ++m_signals.count;
    publish(Scope::Block, m_released, signal);
    m_released.noteSignal(use.flag, signal);
    (use.isGlobal ? m_signals.flags : m_ownFlags).signal(use.flag, signal, passedOn);
    if (use.isGlobal && use.scope == Scope::Device && m_hasFenced[1]) {
        ReleaseLog& log = m_signals.byBlock[m_block];
        publish(Scope::Device, log, signal);
        log.noteSignal(use.flag, signal);
    }
}

void HappensBefore::listen(unsigned warp, LaneMask lanes, const FlagUse& use, LaneMask swapped) {
    WarpState& state = m_warps[warp];
    m_hearsOtherBlocks = m_hearsOtherBlocks || use.isGlobal;
    // A thread that goes on to read another flag was only updating a value by compare-and-swap.
    forEachLane(lanes & state.holders, [&](unsigned lane) {
        state.dropLocks(state.locks[lane] != use.flag && hasLane(state.unfenced[0], lane) ? laneBit(lane) : 0);
    });
    if (swapped != 0) {
        state.locks.resize(warpLanes);
        forEachLane(swapped, [&](unsigned lane) { state.locks[lane] = use.flag; });
        state.holders |= swapped;
        state.unfenced = {state.unfenced[0] | swapped, state.unfenced[1] | swapped};
    }
    if (m_signals.count == 0)
        return;
    Knowledge news;
    std::shared_lock lock(m_signals.mutex, std::defer_lock);
    if (use.isGlobal)
        lock.lock();
    (use.isGlobal ? m_signals.flags : m_ownFlags).listen(use.flag, news);
    if (news.isEmpty())
        return;
    state.heard.resize(warpLanes);
    state.isHeardByAllLanes = false;
    forEachLane(lanes, [&](unsigned lane) { state.heard[lane].all.join(news); });
    m_heardByAny.all.join(news);
}

} // namespace kp::sim

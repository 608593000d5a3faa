#include "core/sim/exec/flow.h"

#include <algorithm>

namespace kp::sim {
namespace {

constexpr int roundsPerTurn = 2048;
/// A wait that does not look like a spin must end too. Stepping aside sooner would split up a warp whose lanes only
/// loop for different lengths of time.
constexpr std::uint32_t mostRoundsAlone = 1U << 20U;
constexpr std::uint32_t weightOfPollingRound = 64;

bool runsBefore(const Fragment& left, const Fragment& right) {
    return left.depth != right.depth ? left.depth > right.depth : left.pc < right.pc;
}

} // namespace

void Flow::start(LaneMask lanes, std::uint32_t entry) {
    current = {};
    m_others.clear();
    add(lanes, entry, 0, Wait::Nothing);
    m_live = lanes;
    m_canRun = true;
    m_roundsAlone = 0;
}

void Flow::beginTurn() {
    m_roundsLeft = roundsPerTurn;
    m_hasWorked = false;
    m_polled = m_polledBefore = 0;
}

Pause Flow::chooseFragment() {
    if (current.lanes != 0)
        add(std::exchange(current.lanes, 0), current.pc, current.depth, current.wait);
    if (m_roundsLeft <= 0)
        return Pause::OutOfTime;

    auto next = m_others.end();
    for (auto fragment = m_others.begin(); fragment != m_others.end(); ++fragment) {
        if (fragment->wait == Wait::Nothing && (next == m_others.end() || runsBefore(*fragment, *next)))
            next = fragment;
    }
    if (next == m_others.end()) {
        m_canRun = false;
        release(allLanes, Wait::Turn);
        return !m_canRun ? Pause::Blocked : (m_hasWorked ? Pause::OutOfTime : Pause::Spinning);
    }
    current = {next->lanes, next->pc, next->depth};
    m_others.erase(next);
    stopPc = UINT32_MAX;
    for (const Fragment& fragment : m_others) {
        if (fragment.wait == Wait::Nothing && fragment.depth == current.depth)
            stopPc = std::min(stopPc, fragment.pc);
    }
    return Pause::None;
}

void Flow::add(LaneMask lanes, std::uint32_t pc, std::uint32_t depth, Wait wait) {
    for (Fragment& other : m_others) {
        if (other.pc == pc && other.depth == depth && other.wait == wait) {
            other.lanes |= lanes;
            return;
        }
    }
    m_others.emplace_back() = {lanes, pc, depth, wait};
}

void Flow::exit(LaneMask lanes) {
    m_hasWorked = true;
    m_live &= ~lanes;
    current.lanes &= ~lanes;
    stopPc = 0;
    if (std::ranges::none_of(m_others, [](const Fragment& fragment) { return fragment.wait == Wait::Warp; }))
        return;
    // Those that waited for these lanes try again.
    for (const Fragment& fragment : std::exchange(m_others, {}))
        add(fragment.lanes, fragment.pc, fragment.depth, fragment.wait == Wait::Warp ? Wait::Nothing : fragment.wait);
}

void Flow::releaseFragments(LaneMask lanes, Wait wait) {
    Lanes<Fragment> released;
    std::size_t count = 0;
    for (Fragment& fragment : m_others) {
        if (fragment.wait != wait || (fragment.lanes & lanes) == 0)
            continue;
        released.at(count++) = {fragment.lanes & lanes, fragment.pc + (wait == Wait::Warp ? 1 : 0), fragment.depth};
        fragment.lanes &= ~lanes;
    }
    if (count == 0)
        return;
    std::erase_if(m_others, [](const Fragment& fragment) { return fragment.lanes == 0; });
    for (const Fragment& fragment : std::span(released).first(count))
        add(fragment.lanes, fragment.pc, fragment.depth, Wait::Nothing);
    m_canRun = true;
    stopPc = 0;
}

void Flow::countCall() {
    if (--m_roundsLeft <= 0)
        stopPc = 0;
}

void Flow::closeLoop(LaneMask lanes) {
    countCall();
    if (m_polled == 0 && m_others.empty())
        return;
    if (m_polled != 0) {
        const std::uint64_t seen = std::exchange(m_polled, 0) ^ lanes;
        m_isSteppingAside = seen == std::exchange(m_polledBefore, seen);
        m_roundsAlone += m_isSteppingAside ? 0 : weightOfPollingRound;
    }
    if (++m_roundsAlone >= mostRoundsAlone) {
        m_roundsAlone = 0;
        m_isSteppingAside = true;
    }
}

} // namespace kp::sim

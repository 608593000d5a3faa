#pragma once

#include "core/sim/exec/lanes.h"

#include <span>
#include <utility>
#include <vector>

namespace kp::sim {

enum class Wait : std::uint8_t {
    Nothing,
    Turn,    ///< The lanes were spinning, and let the rest of the warp go first.
    Barrier, ///< Their step is the one after the barrier.
    Warp,    ///< For other lanes; their step is the instruction that they must execute together.
};

/// Lanes of one warp that are at one step.
struct Fragment {
    LaneMask lanes = 0;
    std::uint32_t pc = 0;
    std::uint32_t depth = 0; ///< Of calls.
    Wait wait = Wait::Nothing;
};

/// Why a warp has stopped running.
enum class Pause {
    None, ///< It goes on.
    Exited,
    Blocked,  ///< At a barrier, or waiting for lanes.
    Spinning, ///< All that could run keep reading the same values from memory.
    OutOfTime,
};

/// Where the lanes of one warp are, and which of them run next.
///
/// The fragment that is deepest in calls and earliest in the code always runs, which brings divergent lanes together
/// again (block_order.h). One that spins steps aside, so every lane makes progress, as on Volta and later.
class Flow {
public:
    Fragment current;
    /// The executor asks resume() what runs next once `current.pc` has reached this.
    std::uint32_t stopPc = 0;

    void start(LaneMask lanes, std::uint32_t entry);
    void beginTurn();
    /// Chooses the fragment to run, or says why none will.
    Pause resume() {
        if (m_live == 0) {
            m_canRun = false;
            return Pause::Exited;
        }
        // Most of the time a warp is in one piece.
        if (current.lanes != 0 || m_others.size() != 1 || m_roundsLeft <= 0)
            return chooseFragment();
        const Fragment& only = m_others.front();
        if (only.wait == Wait::Barrier) {
            m_canRun = false;
            return Pause::Blocked;
        }
        if (only.wait != Wait::Nothing)
            return chooseFragment();
        current = {only.lanes, only.pc, only.depth};
        m_others.clear();
        stopPc = UINT32_MAX;
        return Pause::None;
    }

    LaneMask live() const { return m_live; }
    bool canRun() const { return m_canRun; }
    /// Those that are not running.
    std::span<const Fragment> others() const { return m_others; }

    /// These take some of the current fragment's lanes elsewhere.
    void branch(LaneMask lanes, std::uint32_t target) {
        if (target < current.pc)
            closeLoop(lanes);
        if (lanes == current.lanes && !m_isSteppingAside)
            current.pc = target;
        else
            move({lanes, target, current.depth, m_isSteppingAside ? Wait::Turn : Wait::Nothing});
    }
    void move(Fragment destination) {
        m_isSteppingAside = false;
        m_hasWorked = m_hasWorked || destination.wait == Wait::Barrier;
        current.lanes &= ~destination.lanes;
        add(destination.lanes, destination.pc, destination.depth, destination.wait);
        stopPc = 0;
    }
    void exit(LaneMask lanes);
    void holdAtBarrier(LaneMask lanes) { move({lanes, current.pc, current.depth, Wait::Barrier}); }

    /// Lets those of the lanes go on that wait for this reason. Past a Warp wait, they skip the step.
    void release(LaneMask lanes, Wait wait) {
        if (wait != Wait::Barrier || m_others.size() != 1 || m_others.front().lanes != lanes ||
            m_others.front().wait != wait)
            return releaseFragments(lanes, wait);
        m_others.front().wait = Wait::Nothing;
        m_canRun = true;
        stopPc = 0;
    }

    /// Notes a read of memory that another thread may change. Equal values in two rounds of a loop mean a spin.
    void poll(std::uint64_t whatWasSeen) { m_polled = (m_polled ^ whatWasSeen) * 0x9E3779B97F4A7C15 + 1; }
    void countCall();

private:
    Pause chooseFragment();
    void releaseFragments(LaneMask lanes, Wait wait);
    void closeLoop(LaneMask lanes);
    /// It takes the members apart, since copying a struct that has just been filled stalls a processor.
    void add(LaneMask lanes, std::uint32_t pc, std::uint32_t depth, Wait wait);

    std::vector<Fragment> m_others;
    LaneMask m_live = 0;
    bool m_canRun = false;
    bool m_isSteppingAside = false;
    bool m_hasWorked = false; ///< In this turn a fragment did other than spin.
    int m_roundsLeft = 0;     ///< Of loops, in this turn.
    std::uint32_t m_roundsAlone = 0;
    std::uint64_t m_polled = 0;
    std::uint64_t m_polledBefore = 0;
};

} // namespace kp::sim

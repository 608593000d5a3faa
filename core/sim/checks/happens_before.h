#pragma once

#include "core/sim/checks/shadow_memory.h"
#include "core/sim/exec/observer.h"

#include <shared_mutex>
#include <unordered_map>

namespace kp::sim {

/// Which of one block's accesses it had released, by a fence and then a signal, at each point of the run.
class ReleaseLog {
public:
    /// Accesses before these clocks are released from `signal` on.
    void add(unsigned warp, const Lanes<std::uint32_t>& clocks, std::uint64_t signal);
    void addForWholeBlock(std::uint32_t clock, std::uint64_t signal);
    bool covers(const Touch& touch, std::uint64_t signalsHeard) const;

private:
    template <typename Clocks>
    struct Release {
        Clocks clocks;
        std::uint64_t signal = 0;
    };

    std::vector<Release<std::uint32_t>> m_wholeBlock;
    std::unordered_map<unsigned, std::vector<Release<Lanes<std::uint32_t>>>> m_byWarp;
};

/// What blocks release to each other.
struct GridSignals {
    std::atomic<std::uint64_t> count = 0;
    std::shared_mutex mutex;
    std::unordered_map<std::uint32_t, ReleaseLog> byBlock;
};

/// Decides whether an earlier access is ordered before what a thread of this block does now.
///
/// Barriers and warp meetings are followed exactly. Fences and atomics are followed in the kernel's favour, and in
/// time that does not grow with the grid: a thread that reads any flag has heard every signal given so far.
class HappensBefore {
public:
    HappensBefore(unsigned warps, GridSignals& signals);

    void start(std::uint32_t block);
    std::uint32_t block() const { return m_block; }
    std::uint32_t clock() const { return m_clock; }

    /// Quick, and right when it says yes.
    bool isPlainlyBefore(const Touch& touch, unsigned thread) const {
        return touch.block == m_block ? touch.clock < m_barrierClock || touch.thread() == thread : touch.clock == 0;
    }
    bool isBefore(const Touch& touch, unsigned thread) const;

    bool hasHeardSignal(unsigned thread) const {
        return m_heardByAll > 0 || m_warps[thread / warpLanes].signalsHeard[thread % warpLanes] > 0;
    }

    void passBarrier();
    void meet(unsigned warp, LaneMask lanes, bool isWholeWarp);
    void fence(unsigned warp, LaneMask lanes, Scope scope);
    void signal();
    void listen(unsigned warp, LaneMask lanes);

private:
    using Clocks = Lanes<std::uint32_t>;

    struct WarpState {
        std::uint32_t meetingClock = 0; ///< Of the whole warp's last.
        /// For each lane, the clocks before which it has met the others. Empty until a part of the warp meets.
        std::vector<Clocks> met;
        Lanes<std::uint64_t> signalsHeard{};
        std::array<Clocks, 2> fenced{}; ///< For each Scope.
    };

    struct Unsignalled {
        std::uint32_t warps = 0;
        std::uint32_t barrierClock = 0;
    };

    void publish(Scope scope, ReleaseLog& log, std::uint64_t signal);

    GridSignals& m_signals;
    std::vector<WarpState> m_warps;
    std::array<Unsignalled, 2> m_unsignalled; ///< For each Scope.
    ReleaseLog m_released;                    ///< To this block's own threads.
    std::uint32_t m_block = 0;
    std::uint32_t m_clock = 1;
    std::uint32_t m_barrierClock = 1;
    std::uint64_t m_mostHeard = 0;
    std::uint64_t m_heardByAll = 0;
};

} // namespace kp::sim

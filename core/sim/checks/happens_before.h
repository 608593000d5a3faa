#pragma once

#include "core/sim/checks/signals.h"

namespace kp::sim {

/// Whether an earlier access is ordered before a later one, and if not, what is lacking.
enum class Order {
    Before,
    BarrierForFence, ///< The block heard the signal, and passed a barrier where the memory model asks for a fence.
    NotAcquired,     ///< The thread heard the signal, and no fence of enough scope followed.
    UnfencedLock,    ///< Likewise for the earlier thread, when it took the lock that both hold.
    OtherFlag,       ///< It was released, but not through a flag that the thread has read.
    NotReleased,     ///< The thread synchronises, but the earlier one gave no fence of enough scope and then a signal.
    None,
};

/// Follows what orders the threads of one block, and what they have heard of other blocks.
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
    /// For what the thread does now. An access that `bypassesCaches` needs no fence after a flag.
    Order orderOf(const Touch& touch, unsigned thread, bool bypassesCaches) const;

    /// Whether the thread takes part in any protocol of fences and flags.
    bool synchronises(unsigned thread) const { return m_hasFenced[0] || !heardBy(thread).isEmpty(); }
    Knowledge heardBy(unsigned thread) const;
    /// The lanes that hold a lock, and have had no fence of this scope since they took it.
    LaneMask unfenced(unsigned warp, Scope scope) const {
        return m_warps[warp].unfenced.at(static_cast<std::size_t>(scope));
    }

    void passBarrier();
    void meet(unsigned warp, LaneMask lanes, bool isWholeWarp);
    void release(unsigned warp, LaneMask lanes, Scope scope);
    void acquire(unsigned warp, LaneMask lanes, Scope scope);

    struct FlagUse {
        Flag flag = 0;
        bool isGlobal = false;
        Scope scope = Scope::Block;
    };
    /// Whether signal() and listen() would do nothing for the warp, as in most kernels.
    bool isSilent(unsigned warp) const { return !m_hasFenced[0] && m_signals.count == 0 && m_warps[warp].holders == 0; }
    /// For lanes that write one flag.
    void signal(unsigned warp, LaneMask lanes, const FlagUse& use);
    /// For lanes that have read one flag. `swapped` are those that have changed it by compare-and-swap, as for a lock.
    void listen(unsigned warp, LaneMask lanes, const FlagUse& use, LaneMask swapped);

private:
    using Clocks = Lanes<std::uint32_t>;

    struct Heard {
        Knowledge all;
        std::array<Knowledge, 2> acquired; ///< What a fence has followed, for each Scope.

        void join(const Heard& other);
    };

    struct WarpState {
        std::uint32_t meetingClock = 0; ///< Of the whole warp's last.
        /// For each lane, the clocks before which it has met the others. Empty until a part of the warp meets.
        std::vector<Clocks> met;
        std::vector<Heard> heard; ///< For each lane. Empty until one hears a signal.
        bool isHeardByAllLanes = true;
        std::array<Clocks, 2> fenced{}; ///< For each Scope.
        LaneMask holders = 0;
        std::array<LaneMask, 2> unfenced{}; ///< Likewise.
        std::vector<Flag> locks;            ///< Of the holders.

        void dropLocks(LaneMask lanes);
    };

    struct Unsignalled {
        std::uint32_t warps = 0;
        std::uint32_t barrierClock = 0;
    };

    Order orderBy(const ReleaseLog* log, const Touch& touch, unsigned thread, bool bypassesCaches) const;
    void publish(Scope scope, ReleaseLog& log, std::uint64_t signal);

    GridSignals& m_signals;
    std::vector<WarpState> m_warps;
    std::array<Unsignalled, 2> m_unsignalled; ///< For each Scope.
    std::array<bool, 2> m_hasFenced{};        ///< Likewise.
    ReleaseLog m_released;                    ///< To this block's own threads.
    FlagTable m_ownFlags;                     ///< Those in shared memory, and the barriers.
    Heard m_heardByAny;
    Heard m_heardByAll;              ///< As of the last barrier.
    bool m_hearsOtherBlocks = false; ///< Some thread has read a flag that they can reach.
    std::uint32_t m_block = 0;
    std::uint32_t m_clock = 1;
    std::uint32_t m_barrierClock = 1;
};

} // namespace kp::sim

#pragma once

#include "core/sim/exec/block.h"

namespace kp::sim {

/// What came of giving each of a cluster's warps one turn.
enum class Round {
    Worked,
    Spun, ///< Nothing happened but for threads reading the same values again.
    Finished,
    Failed,
    Deadlocked,
};

/// Blocks that start together, run on one thread and keep their shared memory until all have ended. In a launch
/// without clusters, each block is one. It is started again for one cluster after another.
class Cluster {
public:
    Cluster(Launch& launch, FindingLog& findings);
    Cluster(const Cluster&) = delete;
    Cluster& operator=(const Cluster&) = delete;

    void start(std::uint64_t firstBlock);
    Round runRound();

    /// By rank.
    std::span<const std::unique_ptr<Block>> blocks() const { return m_blocks; }
    Block& block(std::size_t rank) const { return *m_blocks[rank]; }
    std::size_t size() const { return m_blocks.size(); }
    std::uint64_t firstBlock() const { return m_blocks.front()->number(); }
    /// There must be one.
    const Block& firstUnfinished() const;
    std::uint64_t stepsRun() const;
    bool hasPolled() const;
    std::uint64_t fingerprint() const;

    /// Something has happened that may end a wait on an mbarrier.
    void noteProgress() { m_roundsOfBarrierPolls = 0; }

    // The cluster's barrier, for a warp's active lanes. It waits for every thread that has not exited.
    void arrive(const Warp& warp);
    void wait(Warp& warp);
    void noteExit();
    std::uint64_t barrierPhase() const { return m_barrierPhase; }
    /// The lanes that its barrier still waits for.
    LaneMask absentLanes(const Warp& warp) const { return warp.flow->live() & ~m_lanes[indexOf(warp)].arrived; }

private:
    struct BarrierLanes {
        LaneMask arrived = 0;
        LaneMask waiting = 0;
        LaneMask mayPass = 0; ///< The phase in which they arrived has ended.
    };

    static std::size_t indexOf(const Warp& warp) { return warp.block->rank() * warp.block->warpCount() + warp.index; }
    void releaseIfComplete();

    std::vector<std::unique_ptr<Block>> m_blocks;
    std::vector<BarrierLanes> m_lanes; ///< For each warp.
    bool m_hasArrivals = false;
    std::uint64_t m_barrierPhase = 0;
    std::uint32_t m_roundsOfBarrierPolls = 0;
};

} // namespace kp::sim

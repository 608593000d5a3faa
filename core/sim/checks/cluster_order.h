#pragma once

#include "core/sim/exec/cluster.h"

#include <unordered_map>

namespace kp::sim {

/// A point on one track. A track is a warp, the phases of an mbarrier, the wgmma groups of a warpgroup, or the bulk
/// groups of a thread.
struct Epoch {
    std::uint32_t track = 0;
    std::uint32_t clock = 0;
};

/// How far each track is known to have come.
class VectorClock {
public:
    bool covers(Epoch epoch) const { return at(epoch.track) >= epoch.clock; }
    std::uint32_t at(std::uint32_t track) const { return track < m_clocks.size() ? m_clocks[track] : 0; }
    void raise(Epoch epoch);
    void join(const VectorClock& other);

private:
    std::vector<std::uint32_t> m_clocks;
};

/// What is ordered before some point of a run.
struct Past {
    VectorClock done;
    VectorClock fenced; ///< With a proxy fence on the way.

    void join(const Past& other) {
        done.join(other.done);
        fenced.join(other.fenced);
    }
};

/// Follows what orders the warps of a cluster and their asynchronous work. Unlike HappensBefore it is exact for
/// pipelines of any depth, but it takes a warp as a whole, and any flag for every other. Both are in the kernel's
/// favour.
class ClusterOrder {
public:
    /// A wait that went by with no new phase having ended since the warp's last one.
    struct IdleWait {
        Site site = 0;
        std::uint64_t phase = 0;
    };

    explicit ClusterOrder(const Cluster& cluster) : m_cluster(cluster) {}

    void start();

    std::uint32_t trackOf(const Warp& warp) const { return warp.block->rank() * warp.block->warpCount() + warp.index; }
    const Past& pastOf(const Warp& warp) const { return m_warps[trackOf(warp)].past; }
    Epoch now(const Warp& warp) const { return {trackOf(warp), pastOf(warp).done.at(trackOf(warp))}; }
    bool knowsStartOf(const Warp& warp, const Block& other) const;
    /// Of all its threads that have exited.
    const Past& pastOfExit(const Block& block) const { return m_exits[block.rank()]; }
    Epoch initOf(const MemoryBarrier& barrier) { return stateOf(barrier).init; }
    /// Null for a track of another kind.
    const MemoryBarrier* barrierOf(std::uint32_t track) const;
    std::optional<IdleWait> idleWaitOf(std::uint32_t warpTrack, const MemoryBarrier& barrier);

    /// Gives the epoch at which the work has ended.
    Epoch startWork(const Warp& warp, const AsyncAccess& access);
    void note(const Warp& warp, const SyncEvent& event, Site site);
    void passBarrier(const Block& block, const BarrierRelease& barrier);
    void signal(const Warp& warp) { release(warp, m_flags); }
    void listen(const Warp& warp) { m_warps[trackOf(warp)].past.join(m_flags); }

private:
    /// What its arrivals have released: in all, and up to the end of the last phase.
    struct Phases {
        Past gathering;
        Past ended;
        std::uint64_t phase = 0;

        void advanceTo(std::uint64_t present);
    };

    struct BarrierState {
        std::uint32_t track = 0;
        Epoch init;
        Phases phases;
        std::map<std::uint32_t, std::pair<std::uint64_t, Site>>
            waits; ///< Each warp's last phase, and a site if it was idle.
    };

    struct WarpState {
        Past past;
        std::uint32_t productGroups = 0;
    };

    struct WarpgroupState {
        std::uint32_t track = 0;
        std::map<std::uint32_t, Past> commits; ///< Of the latest groups.
        Past fences; ///< What its warps have done before wgmma.fence, which comes before the products that follow.
    };

    void release(const Warp& warp, Past& into);
    BarrierState& stateOf(const MemoryBarrier& barrier);
    WarpgroupState& warpgroupOf(const Warp& warp);
    /// Its clock is the number of groups that the thread has committed.
    Epoch& copyGroupsOf(const Warp& warp, unsigned lane);
    void passMemoryBarrier(const Warp& warp, const MemoryBarrier& barrier, Site site);
    void waitForProducts(const Warp& warp, std::uint32_t groupsLeft);

    const Cluster& m_cluster;
    std::uint32_t m_tracks = 0;
    std::vector<WarpState> m_warps;
    std::vector<Past> m_exits;
    std::unordered_map<const MemoryBarrier*, BarrierState> m_barriers;
    std::map<std::uint32_t, WarpgroupState> m_warpgroups; ///< By the track of the first warp.
    std::map<std::uint32_t, Epoch> m_copyGroups;          ///< By the thread's number in the cluster.
    Phases m_clusterBarrier;
    Past m_flags;
};

} // namespace kp::sim

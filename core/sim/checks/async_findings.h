#pragma once

#include "core/sim/checks/cluster_order.h"

/// What the check of asynchronous work remembers of shared memory, and how it words what it finds.
namespace kp::sim {

/// The first three are the Agents.
enum class Accessor : std::uint8_t { BulkCopy, Product, Message, Thread, ThreadCopy /* cp.async */ };

/// An access to some of 16 bytes.
struct SharedUse {
    /// The clock of a cp.async that has not been waited for.
    static constexpr std::uint32_t unfinished = UINT32_MAX;

    Epoch end;
    Site site = 0;
    std::uint16_t bytes = 0; ///< A bit for each.
    std::uint16_t thread = 0;
    std::uint8_t rank = 0; ///< Of that thread's block.
    Accessor accessor = Accessor::Thread;
    AccessKind kind = AccessKind::Load;
    bool isStrong = false;
    bool foundNothing = false; ///< A read of what nothing had written.

    bool writes() const { return kind != AccessKind::Load; }
    bool isAsync() const { return accessor < Accessor::Thread; }
};

/// Where two uses met.
struct SharedPlace {
    const Region& region;
    std::uint64_t offset = 0;
    const Instruction& step; ///< Of the later one.
};

class AsyncFindings {
public:
    AsyncFindings(const Cluster& cluster, ClusterOrder& order) : m_cluster(cluster), m_order(order) {}

    void reportRace(const SharedUse& earlier, const SharedUse& later, const SharedPlace& place);
    void reportMissingProxyFence(const SharedUse& write, const SharedUse& read, const SharedPlace& place) const;
    void reportEarlyUse(const SharedUse& use, const MemoryBarrier& barrier) const;
    void reportUseBeforeStart(const SharedUse& use, const Region& region) const;
    void reportUseAfterExit(const SharedUse& use, const Region& region, Site exit) const;

private:
    ThreadNumber threadOf(const SharedUse& use) const { return {m_cluster.block(use.rank).number(), use.thread}; }
    std::string describeThread(const SharedUse& use) const;
    /// "the wgmma on line 12", or the thread with its line.
    std::string describeUser(const SharedUse& use, Site from) const;
    std::string adviceOnWaiting(const SharedUse& work, const SharedUse& other, Site from);
    template <typename Word>
    void report(FindingKind kind, const SharedUse& main, const SharedUse& other, const SharedPlace& place,
                const Word& word) const;

    const Cluster& m_cluster;
    ClusterOrder& m_order;
};

} // namespace kp::sim

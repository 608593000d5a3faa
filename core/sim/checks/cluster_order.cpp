#include "core/sim/checks/cluster_order.h"

namespace kp::sim {

void VectorClock::raise(Epoch epoch) {
    m_clocks.resize(std::max<std::size_t>(m_clocks.size(), epoch.track + 1));
    m_clocks[epoch.track] = std::max(m_clocks[epoch.track], epoch.clock);
}

void VectorClock::join(const VectorClock& other) {
    m_clocks.resize(std::max(m_clocks.size(), other.m_clocks.size()));
    for (std::size_t track = 0; track < other.m_clocks.size(); ++track)
        m_clocks[track] = std::max(m_clocks[track], other.m_clocks[track]);
}

void ClusterOrder::Phases::advanceTo(std::uint64_t present) {
    if (std::exchange(phase, present) != present)
        ended = gathering;
}

void ClusterOrder::start() {
    m_tracks = static_cast<std::uint32_t>(m_cluster.size() * m_cluster.block(0).warpCount());
    m_warps.assign(m_tracks, {});
    for (std::uint32_t track = 0; track < m_tracks; ++track)
        m_warps[track].past.done.raise({track, 1});
    m_exits.assign(m_cluster.size(), {});
    m_barriers.clear();
    m_warpgroups.clear();
    m_copyGroups.clear();
    m_clusterBarrier = {};
    m_flags = {};
}

bool ClusterOrder::knowsStartOf(const Warp& warp, const Block& other) const {
    for (unsigned index = 0; index < other.warpCount(); ++index) {
        if (pastOf(warp).done.covers({trackOf(other.warp(index)), 1}))
            return true;
    }
    return false;
}

const MemoryBarrier* ClusterOrder::barrierOf(std::uint32_t track) const {
    const auto found = std::ranges::find_if(m_barriers, [&](const auto& each) { return each.second.track == track; });
    return found != m_barriers.end() ? found->first : nullptr;
}

std::optional<ClusterOrder::IdleWait> ClusterOrder::idleWaitOf(std::uint32_t warpTrack, const MemoryBarrier& barrier) {
    const auto& waits = stateOf(barrier).waits;
    const auto last = waits.find(warpTrack);
    return last != waits.end() && last->second.second != 0
               ? std::optional(IdleWait{last->second.second, last->second.first})
               : std::nullopt;
}

void ClusterOrder::release(const Warp& warp, Past& into) {
    const Epoch present = now(warp);
    into.join(pastOf(warp));
    m_warps[present.track].past.done.raise({present.track, present.clock + 1});
}

ClusterOrder::BarrierState& ClusterOrder::stateOf(const MemoryBarrier& barrier) {
    const auto [known, isNew] = m_barriers.try_emplace(&barrier);
    if (isNew)
        known->second.track = m_tracks++;
    known->second.phases.advanceTo(barrier.phase);
    return known->second;
}

ClusterOrder::WarpgroupState& ClusterOrder::warpgroupOf(const Warp& warp) {
    const auto [known, isNew] = m_warpgroups.try_emplace(trackOf(warp) - warp.index % Warpgroup::warps);
    if (isNew)
        known->second.track = m_tracks++;
    return known->second;
}

Epoch& ClusterOrder::copyGroupsOf(const Warp& warp, unsigned lane) {
    const auto [known, isNew] = m_copyGroups.try_emplace(trackOf(warp) * warpLanes + lane);
    if (isNew)
        known->second.track = m_tracks++;
    return known->second;
}

Epoch ClusterOrder::startWork(const Warp& warp, const AsyncAccess& access) {
    if (access.barrier != nullptr) {
        BarrierState& state = stateOf(*access.barrier);
        release(warp, state.phases.gathering);
        return {state.track, static_cast<std::uint32_t>(access.barrier->phase + 1)};
    }
    if (access.agent == Agent::Product) {
        m_warps[trackOf(warp)].past.join(warpgroupOf(warp).fences);
        return {warpgroupOf(warp).track, m_warps[trackOf(warp)].productGroups + 1};
    }
    const Epoch& committed = copyGroupsOf(warp, access.lane);
    return {committed.track, committed.clock + 1};
}

void ClusterOrder::passMemoryBarrier(const Warp& warp, const MemoryBarrier& barrier, Site site) {
    BarrierState& state = stateOf(barrier);
    Past& past = m_warps[trackOf(warp)].past;
    past.join(state.phases.ended);
    past.done.raise({state.track, static_cast<std::uint32_t>(barrier.phase)});
    auto& last = state.waits.try_emplace(trackOf(warp), barrier.firstPhase, 0).first->second;
    last = {barrier.phase, last.first == barrier.phase ? site : 0};
}

void ClusterOrder::waitForProducts(const Warp& warp, std::uint32_t groupsLeft) {
    WarpState& own = m_warps[trackOf(warp)];
    WarpgroupState& group = warpgroupOf(warp);
    const std::uint32_t ended = own.productGroups - std::min(own.productGroups, groupsLeft);
    own.past.done.raise({group.track, ended});
    group.commits.erase(group.commits.begin(), group.commits.lower_bound(ended));
    if (const auto commit = group.commits.find(ended); commit != group.commits.end())
        own.past.join(commit->second);
}

void ClusterOrder::note(const Warp& warp, const SyncEvent& event, Site site) {
    constexpr std::size_t mostOpenGroups = 1024;
    WarpState& own = m_warps[trackOf(warp)];
    m_clusterBarrier.advanceTo(m_cluster.barrierPhase());
    switch (event.kind) {
    case SyncEvent::BarrierInit:
        stateOf(*event.barrier).init = now(warp);
        break;
    case SyncEvent::BarrierArrival:
        return release(warp, stateOf(*event.barrier).phases.gathering);
    case SyncEvent::BarrierPass:
        return passMemoryBarrier(warp, *event.barrier, site);
    case SyncEvent::Exit:
        m_exits[warp.block->rank()].join(own.past);
        [[fallthrough]];
    case SyncEvent::ClusterArrival:
        return release(warp, m_clusterBarrier.gathering);
    case SyncEvent::ClusterPass:
        return own.past.join(m_clusterBarrier.ended);
    case SyncEvent::ProxyFence:
        own.past.fenced.join(own.past.done);
        return own.past.done.raise({trackOf(warp), now(warp).clock + 1});
    case SyncEvent::CopyCommit:
        return forEachLane(event.lanes, [&](unsigned lane) {
            if (const auto known = m_copyGroups.find(trackOf(warp) * warpLanes + lane); known != m_copyGroups.end())
                ++known->second.clock;
        });
    case SyncEvent::CopyWait:
        return forEachLane(event.lanes, [&](unsigned lane) {
            if (const auto known = m_copyGroups.find(trackOf(warp) * warpLanes + lane); known != m_copyGroups.end())
                own.past.done.raise(
                    {known->second.track, known->second.clock - std::min(known->second.clock, event.groupsLeft)});
        });
    case SyncEvent::ProductCommit: {
        std::map<std::uint32_t, Past>& commits = warpgroupOf(warp).commits;
        if (commits.size() == mostOpenGroups)
            commits.erase(commits.begin());
        return release(warp, commits[++own.productGroups]);
    }
    case SyncEvent::ProductWait:
        return waitForProducts(warp, event.groupsLeft);
    case SyncEvent::ProductFence:
        return release(warp, warpgroupOf(warp).fences);
    }
}

void ClusterOrder::passBarrier(const Block& block, const BarrierRelease& barrier) {
    Past all = barrier.isForWholeBlock ? m_exits[block.rank()] : Past();
    for (const Arrival& arrival : barrier.arrivals)
        release(*arrival.warp, all);
    for (const Arrival& arrival : barrier.arrivals) {
        if (arrival.request.action != BarrierAction::Arrive)
            m_warps[trackOf(*arrival.warp)].past.join(all);
    }
}

} // namespace kp::sim

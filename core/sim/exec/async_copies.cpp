#include "core/sim/exec/async_copies.h"

#include "core/sim/exec/placement.h"

namespace kp::sim {
namespace {

/// Enough to fill all of shared memory from one warp. Beyond it, the oldest copy lands early.
constexpr std::size_t mostCopies = 2048;

} // namespace

void AsyncCopies::clear() {
    m_copies.clear(); // Only the differences between the numbers of groups matter, so those can go on.
}

void AsyncCopies::start(Warp& warp, const Instruction& step, const Transfer& store,
                        const Lanes<std::uint64_t>& addresses, const LaneData& data) {
    Transfer valid{store.space, 0, store.bytes};
    forEachRegion(warp, step, AccessKind::Store, store, addresses, [&](Access& access) {
        valid.lanes |= access.lanes;
        access.stored = &data;
        access.phase = Access::Phase::Started;
        warp.block->announceAccess(warp, step, access);
    });
    if (m_copies.size() == mostCopies) {
        land(warp, m_copies.front(), m_copies.front().store.lanes);
        m_copies.erase(m_copies.begin());
    }
    m_copies.push_back({&step, valid, m_openGroups, addresses, data});
}

void AsyncCopies::commitGroup(LaneMask lanes) {
    forEachLane(lanes, [&](unsigned lane) { ++m_openGroups[lane]; });
}

void AsyncCopies::waitForGroups(Warp& warp, std::uint32_t groupsLeft) {
    land(warp, groupsLeft);
}

void AsyncCopies::waitForAll(Warp& warp) {
    if (!m_copies.empty())
        land(warp, -1);
}

void AsyncCopies::land(Warp& warp, std::int64_t groupsLeft) {
    for (Copy& copy : m_copies) {
        const LaneMask due =
            lanesWhere([&](unsigned lane) { return m_openGroups[lane] - copy.groups[lane] > groupsLeft; });
        land(warp, copy, due & copy.store.lanes & warp.active);
    }
    std::erase_if(m_copies, [](const Copy& copy) { return copy.store.lanes == 0; });
}

void AsyncCopies::land(Warp& warp, Copy& copy, LaneMask lanes) {
    const Transfer store{copy.store.space, lanes, copy.store.bytes};
    forEachRegion(warp, *copy.step, AccessKind::Store, store, copy.addresses, [&](Access& access) {
        access.stored = &copy.data;
        access.phase = Access::Phase::Finished;
        warp.block->announceAccess(warp, *copy.step, access);
        forEachLane(access.lanes, [&](unsigned lane) {
            std::memcpy(access.region.data + access.offsets[lane], &copy.data[std::size_t{lane} * store.bytes],
                        store.bytes);
        });
    });
    copy.store.lanes &= ~lanes;
}

} // namespace kp::sim

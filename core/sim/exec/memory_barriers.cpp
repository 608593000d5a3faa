#include "core/sim/exec/memory_barriers.h"

#include "core/sim/exec/cluster.h"

#include <fmt/format.h>

namespace kp::sim {

std::string MemoryBarrier::name() const {
    constexpr std::uint64_t mostInArray = 512;
    if (region->bytes == sizeof(std::uint64_t))
        return region->name;
    return region->bytes <= mostInArray ? fmt::format("{}[{}]", region->name, offset / sizeof(std::uint64_t))
                                        : fmt::format("at byte {} of {}", offset, region->name);
}

MemoryBarrier& MemoryBarriers::at(const Region& region, std::uint64_t offset) {
    MemoryBarrier& barrier = m_barriers[region.sharedOffset + offset];
    barrier.region = &region;
    barrier.offset = offset;
    return barrier;
}

MemoryBarrier* MemoryBarriers::validAt(const Region& region, std::uint64_t offset, Warp& warp, const Instruction& step,
                                       unsigned lane) {
    MemoryBarrier& barrier = at(region, offset);
    if (barrier.isValid)
        return &barrier;
    const bool isOwn = region.owner == warp.block;
    warp.block->fail(warp, step, lane, FindingKind::Mbarrier,
                     fmt::format("used the mbarrier {}{}, which no mbarrier.init had set up. Put {} between the two.",
                                 barrier.name(), isOwn ? "" : " of another block",
                                 isOwn ? "__syncthreads()" : "a barrier of the whole cluster"));
    return nullptr;
}

void MemoryBarriers::initialise(MemoryBarrier& barrier, std::uint32_t count, Site site) {
    barrier = {barrier.region, barrier.offset, count > 0, barrier.phase, barrier.phase, count, count};
    barrier.initSite = site;
}

bool MemoryBarriers::arrive(MemoryBarrier& barrier, std::uint32_t arrivals, std::uint32_t expectedBytes, bool drops) {
    settle(barrier);
    if (arrivals > barrier.pending)
        return false;
    barrier.expectedBytes += expectedBytes;
    barrier.pending -= arrivals;
    barrier.count -= drops ? arrivals : 0;
    m_block.cluster().noteProgress();
    if (barrier.inFlight.empty())
        endPhaseIfDue(barrier);
    return true;
}

void MemoryBarriers::settle(MemoryBarrier& barrier) {
    if (barrier.pending > 0 || barrier.inFlight.empty())
        return;
    for (const Delivery& delivery : barrier.inFlight) {
        land(delivery);
        barrier.landedBytes += delivery.data.size();
    }
    if (barrier.landedBytes > barrier.expectedBytes) {
        reportExcess(barrier);
        barrier.landedBytes = barrier.expectedBytes;
    }
    barrier.inFlight.clear();
    m_block.cluster().noteProgress();
    endPhaseIfDue(barrier);
}

void MemoryBarriers::land(const Delivery& delivery) {
    const Pieces& target = delivery.target;
    const std::uint8_t* value = delivery.data.data();
    for (const std::uint32_t offset : target.offsets) {
        std::uint8_t* const place = target.region->data + offset;
        if (delivery.reducer.apply == nullptr)
            std::memcpy(place, value, target.bytes);
        for (unsigned at = 0; delivery.reducer.apply != nullptr && at < target.bytes; at += delivery.reducer.bytes)
            delivery.reducer.apply(place + at, value + at, true);
        value += target.bytes;
    }
    m_block.announce(&Observer::onLanding, delivery);
}

void MemoryBarriers::endPhaseIfDue(MemoryBarrier& barrier) {
    if (barrier.pending > 0 || barrier.landedBytes != barrier.expectedBytes)
        return;
    ++barrier.phase;
    barrier.pending = barrier.count;
    barrier.expectedBytes = barrier.landedBytes = 0;
    barrier.waiters.clear();
}

void MemoryBarriers::reportExcess(const MemoryBarrier& barrier) const {
    const Delivery& last = barrier.inFlight.back();
    const Site other = barrier.expectedBytes > 0 ? barrier.expectSite : barrier.initSite;
    m_block.report({FindingKind::Mbarrier, last.site, other, last.thread}, [&] {
        const Launch& launch = m_block.launch();
        const std::string expected =
            barrier.expectedBytes > 0
                ? fmt::format("{} expects only {}", launch.describeSite(other, last.site), barrier.expectedBytes)
                : "no expect_tx came before its last arrival";
        return fmt::format(
            "Wrong byte count: the copies up to that on {} bring {} bytes to the mbarrier {} in one phase, "
            "but {}. On a GPU the phase ends before the data is there, or never.",
            launch.describeSite(last.site, last.site), barrier.landedBytes, barrier.name(), expected);
    });
}

} // namespace kp::sim

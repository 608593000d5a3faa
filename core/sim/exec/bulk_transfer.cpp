#include "core/sim/exec/bulk_transfer.h"

#include "core/base/text.h"
#include "core/sim/exec/placement.h"

#include <fmt/format.h>

namespace kp::sim {

void BulkTransfer::fail(FindingKind kind, std::string_view what) {
    if (!std::exchange(m_hasFailed, true))
        m_warp.block->fail(m_warp, m_step, m_lane, kind, what);
}

void BulkTransfer::reject(AccessKind kind, ptx::Space space, std::uint64_t address, unsigned bytes) {
    if (std::exchange(m_hasFailed, true))
        return;
    rejectAccess(m_warp, m_step, kind, {space, laneBit(m_lane), bytes}, m_lane, address);
    m_warp.block->stop(m_warp);
}

std::uint32_t BulkTransfer::sharedAddressOf(std::uint64_t address) const {
    const Window window = windowAt(m_warp, ptx::Space::Shared, address);
    return static_cast<std::uint32_t>(window.region != nullptr ? address - window.origin + window.region->sharedOffset
                                                               : address);
}

Pieces BulkTransfer::piecesAt(std::uint64_t address, std::vector<std::uint32_t> sharedAddresses, AccessKind kind,
                              unsigned bytes) {
    const Window window = windowAt(m_warp, ptx::Space::Shared, address);
    if (window.region == nullptr) {
        reject(kind, ptx::Space::Shared, address, bytes);
        return {};
    }
    for (std::uint32_t& offset : sharedAddresses) {
        offset -= window.region->sharedOffset;
        if (std::uint64_t{offset} + bytes > window.region->bytes || offset % bytes != 0) {
            reject(kind, ptx::Space::Shared,
                   window.origin + static_cast<std::uint64_t>(static_cast<std::int32_t>(offset)), bytes);
            return {};
        }
    }
    return {window.region, std::move(sharedAddresses), bytes};
}

Pieces BulkTransfer::piecesAt(std::uint64_t address, std::uint32_t bytes, AccessKind kind) {
    constexpr std::uint32_t pastSharedMemory = 1U << 20U;
    std::vector<std::uint32_t> all;
    for (std::uint32_t start = sharedAddressOf(address), at = 0; at < std::min(bytes, pastSharedMemory);
         at += pieceBytes)
        all.push_back(start + at);
    return piecesAt(address, std::move(all), kind);
}

MemoryBarrier* BulkTransfer::barrierAt(std::uint64_t address) {
    const Pieces place = piecesAt(address, {sharedAddressOf(address)}, AccessKind::Atomic, sizeof(std::uint64_t));
    return m_hasFailed ? nullptr : &place.region->owner->memoryBarriers().at(*place.region, place.offsets.front());
}

std::uint8_t* BulkTransfer::reachGlobal(const BoxRun& run, AccessKind kind, const std::uint8_t* stored) {
    const auto [region, origin] = windowAt(m_warp, ptx::Space::Global, run.address);
    const std::uint64_t start = run.address - origin;
    if (region == nullptr || !allows(*region, kind) || start > region->bytes || run.bytes > region->bytes - start) {
        const bool startsInside = region != nullptr && allows(*region, kind) && start < region->bytes;
        reject(kind, ptx::Space::Global, startsInside ? origin + region->bytes : run.address, 1);
        return nullptr;
    }
    Block& block = *m_warp.block;
    if (kind != AccessKind::Load) {
        GlobalMemory::noteWrite(*region);
        if (region->hostAddress != 0)
            block.hostWritesTo(*region).include({start, start + run.bytes});
    }
    Lanes<std::uint64_t> offsets{};
    LaneData data;
    Access piece{*region,         kind, kind == AccessKind::Atomic ? Ordering::Strong : Ordering::Weak,
                 laneBit(m_lane), 0,    offsets};
    piece.stored = kind == AccessKind::Store ? &data : nullptr;
    piece.isUpdate = kind == AccessKind::Atomic;
    piece.isBulk = true;
    for (std::uint32_t at = block.isWatched(*region, kind) ? 0 : run.bytes; at < run.bytes; at += piece.bytes) {
        offsets[m_lane] = start + at;
        piece.bytes = std::min(std::bit_floor(run.bytes - at), 1U << std::countr_zero(offsets[m_lane] | pieceBytes));
        if (kind == AccessKind::Store)
            std::memcpy(&data[std::size_t{m_lane} * piece.bytes], stored + at, piece.bytes);
        block.announceAccess(m_warp, m_step, piece);
    }
    return region->data + start;
}

void BulkTransfer::readGlobal(std::span<const BoxRun> runs, Bytes& box) {
    for (const BoxRun& run : runs) {
        if (const std::uint8_t* source = m_hasFailed ? nullptr : reachGlobal(run, AccessKind::Load, nullptr))
            std::memcpy(&box[run.start], source, run.bytes);
    }
}

void BulkTransfer::writeGlobal(std::span<const BoxRun> runs, const Bytes& box, const Reducer& reducer,
                               bool keepsSubnormals) {
    const AccessKind kind = reducer.apply != nullptr ? AccessKind::Atomic : AccessKind::Store;
    for (const BoxRun& run : runs) {
        std::uint8_t* const target = m_hasFailed ? nullptr : reachGlobal(run, kind, &box[run.start]);
        if (target != nullptr && kind == AccessKind::Store)
            std::memcpy(target, &box[run.start], run.bytes);
        for (std::uint32_t at = 0; target != nullptr && kind == AccessKind::Atomic && at < run.bytes;
             at += reducer.bytes)
            reducer.apply(target + at, &box[run.start + at], keepsSubnormals);
    }
}

Bytes BulkTransfer::readShared(const Pieces& source, const MemoryBarrier* barrier) {
    if (m_hasFailed)
        return {};
    source.region->owner->announce(&Observer::onAsyncAccess, m_warp, m_step,
                                   AsyncAccess{Agent::BulkCopy, AccessKind::Load, m_lane, source, barrier});
    Bytes data;
    data.reserve(source.offsets.size() * source.bytes);
    for (const std::uint32_t offset : source.offsets)
        data.insert(data.end(), source.region->data + offset, source.region->data + offset + source.bytes);
    return data;
}

void BulkTransfer::deliver(Agent agent, Delivery delivery, std::uint64_t barrierAddress,
                           std::optional<std::uint32_t> ranks) {
    const MemoryBarrier* const barrier = barrierAt(barrierAddress);
    if (m_hasFailed)
        return;
    const Cluster& cluster = m_warp.block->cluster();
    delivery.site = m_warp.block->siteOf(m_warp, m_step, m_lane);
    delivery.thread = {m_warp.block->number(), m_warp.threadOf(m_lane)};
    Block& owner = *delivery.target.region->owner;
    if (!ranks && barrier->region->owner != &owner)
        return fail(FindingKind::Fault,
                    "sent data to one block, with an mbarrier of another. Both must be in the same block.");
    if (!ranks)
        return deliverTo(owner, agent, std::move(delivery), *barrier);
    if ((*ranks >> cluster.size()) != 0)
        return fail(FindingKind::Fault, fmt::format("gave the multicast mask {:#x}, but its cluster has {}.", *ranks,
                                                    counted(cluster.size(), "block")));
    forEachLane(*ranks, [&](unsigned rank) { deliverTo(cluster.block(rank), agent, delivery, *barrier); });
}

void BulkTransfer::deliverTo(Block& block, Agent agent, Delivery delivery, const MemoryBarrier& like) {
    MemoryBarrier* const barrier = m_hasFailed
                                       ? nullptr
                                       : block.memoryBarriers().validAt(block.sharedArrays()[like.region->index],
                                                                        like.offset, m_warp, m_step, m_lane);
    if (barrier == nullptr) {
        m_hasFailed = true;
        return;
    }
    delivery.target.region = &block.sharedArrays()[delivery.target.region->index];
    const AccessKind kind = delivery.reducer.apply != nullptr ? AccessKind::Atomic : AccessKind::Store;
    block.announce(&Observer::onAsyncAccess, m_warp, m_step,
                   AsyncAccess{agent, kind, m_lane, delivery.target, barrier});
    barrier->copySite = delivery.site;
    barrier->inFlight.push_back(std::move(delivery));
    block.cluster().noteProgress();
}

} // namespace kp::sim

#include "core/sim/checks/async_findings.h"
#include "core/sim/checks/checks.h"

namespace kp::sim {
namespace {

/// What the observers of one cluster share. Two threads of the block that owns the memory are left to the race check.
class AsyncCheck {
public:
    explicit AsyncCheck(const Cluster& cluster)
        : m_order(cluster), m_findings(cluster, m_order), m_blocks(cluster.size()) {
        for (const auto& block : cluster.blocks()) {
            for (const Region& array : block->sharedArrays())
                m_blocks[block->rank()].arrays.emplace_back(array.bytes / cellBytes + 1);
        }
    }

    ClusterOrder& order() { return m_order; }

    void start() {
        m_order.start();
        for (BlockState& block : m_blocks) {
            for (std::vector<Uses>& array : block.arrays)
                std::ranges::for_each(array, &Uses::clear);
            block.guests.clear();
            block.exit.reset();
        }
    }

    void noteAccess(const Warp& warp, const Instruction& step, const Access& access) {
        const bool isCopy = access.phase != Access::Phase::Whole;
        SharedUse use =
            useBy(warp, step, firstLane(access.lanes), isCopy ? Accessor::ThreadCopy : Accessor::Thread, access.kind);
        use.isStrong = access.ordering != Ordering::Weak &&
                       (access.region.owner == warp.block || !includes(access.ordering, Ordering::BlockScope));
        if (access.region.owner != warp.block)
            noteGuest(warp, use, access.region);
        if (access.phase == Access::Phase::Started)
            use.end.clock = SharedUse::unfinished;
        forEachLane(access.lanes, [&](unsigned lane) {
            const std::uint64_t start = access.offsets[lane];
            const bool changesNothing =
                access.stored != nullptr && !isCopy &&
                std::memcmp(access.region.data + start, &(*access.stored)[std::size_t{lane} * access.bytes],
                            access.bytes) == 0;
            use.thread = static_cast<std::uint16_t>(warp.threadOf(lane));
            for (unsigned at = 0; at < access.bytes; at += cellBytes)
                record(m_order.pastOf(warp), use, {access.region, start + at, step}, std::min(access.bytes, cellBytes),
                       changesNothing);
        });
    }

    void noteAsyncAccess(const Warp& warp, const Instruction& step, const AsyncAccess& access) {
        const Region& region = *access.pieces.region;
        SharedUse use = useBy(warp, step, access.lane, static_cast<Accessor>(access.agent), access.kind);
        if (access.barrier != nullptr)
            requireSetUp(warp, use, *access.barrier);
        use.end = m_order.startWork(warp, access);
        use.isStrong = access.kind == AccessKind::Atomic;
        if (access.agent != Agent::Product)
            noteGuest(warp, use, region);
        for (const std::uint32_t offset : access.pieces.offsets)
            record(m_order.pastOf(warp), use, {region, offset, step}, access.pieces.bytes, false);
    }

    void noteSync(const Warp& warp, const Instruction& step, const SyncEvent& event) {
        const SharedUse use = useBy(warp, step, firstLane(event.lanes), Accessor::Thread, AccessKind::Atomic);
        if (event.barrier != nullptr && event.kind != SyncEvent::BarrierInit) {
            requireSetUp(warp, use, *event.barrier);
            if (event.barrier->region->owner != warp.block)
                noteGuest(warp, use, *event.barrier->region);
        }
        m_order.note(warp, event, use.site);
        if (event.kind == SyncEvent::Exit && warp.block->hasEnded())
            noteExit(*warp.block, use.site);
    }

private:
    static constexpr unsigned cellBytes = 16;

    using Uses = std::vector<SharedUse>;

    struct BlockState {
        std::vector<std::vector<Uses>> arrays;
        /// The latest use of its memory on each track that its own threads do not wait for by exiting.
        std::map<std::uint32_t, std::pair<SharedUse, const Region*>> guests;
        std::optional<Site> exit;
    };

    SharedUse useBy(const Warp& warp, const Instruction& step, unsigned lane, Accessor accessor,
                    AccessKind kind) const {
        return {m_order.now(warp),
                warp.block->siteOf(warp, step, lane),
                0,
                static_cast<std::uint16_t>(warp.threadOf(lane)),
                static_cast<std::uint8_t>(warp.block->rank()),
                accessor,
                kind};
    }

    void requireSetUp(const Warp& warp, const SharedUse& use, const MemoryBarrier& barrier) {
        if (!m_order.pastOf(warp).done.covers(m_order.initOf(barrier)))
            m_findings.reportEarlyUse(use, barrier);
    }

    void noteGuest(const Warp& warp, const SharedUse& use, const Region& region) {
        BlockState& host = m_blocks[region.owner->rank()];
        if (!m_order.knowsStartOf(warp, *region.owner))
            m_findings.reportUseBeforeStart(use, region);
        else if (host.exit)
            m_findings.reportUseAfterExit(use, region, *host.exit);
        else
            host.guests[use.end.track] = {use, &region};
    }

    void noteExit(const Block& block, Site site) {
        BlockState& host = m_blocks[block.rank()];
        host.exit = site;
        for (const auto& [track, guest] : host.guests) {
            if (!m_order.pastOfExit(block).done.covers(guest.first.end))
                m_findings.reportUseAfterExit(guest.first, *guest.second, site);
        }
    }

    void compare(const Past& past, const SharedUse& earlier, const SharedUse& use, const SharedPlace& place,
                 bool changesNothing) {
        const unsigned owner = place.region.owner->rank();
        const bool areThreads = !earlier.isAsync() && !use.isAsync();
        if ((!earlier.writes() && !use.writes()) || (earlier.isStrong && use.isStrong) ||
            (areThreads && ((earlier.rank == owner && use.rank == owner) || (changesNothing && earlier.writes()))))
            return;
        if (!past.done.covers(earlier.end))
            m_findings.reportRace(earlier, use, place);
        else if (use.isAsync() && !use.writes() && !earlier.isAsync() && !past.fenced.covers(earlier.end))
            m_findings.reportMissingProxyFence(earlier, use, place);
    }

    /// A write takes the place of all before it, and any other use of those of its kind on its track.
    void record(const Past& past, SharedUse use, const SharedPlace& place, unsigned bytes, bool changesNothing) {
        Uses& uses = m_blocks[place.region.owner->rank()].arrays[place.region.index][place.offset / cellBytes];
        use.bytes = static_cast<std::uint16_t>(((1U << bytes) - 1) << (place.offset % cellBytes));
        use.foundNothing = !use.writes();
        const bool replacesAll = use.kind == AccessKind::Store && !use.isStrong && !changesNothing;
        SharedUse* alike = nullptr;
        for (SharedUse& earlier : uses) {
            const bool isOfItsKind =
                earlier.end.track == use.end.track && earlier.kind == use.kind && earlier.accessor == use.accessor;
            if ((earlier.bytes & use.bytes) != 0) {
                compare(past, earlier, use, place, changesNothing);
                use.foundNothing = use.foundNothing && !earlier.writes();
                earlier.bytes &= replacesAll || isOfItsKind ? ~use.bytes : UINT16_MAX;
            }
            if (isOfItsKind && earlier.end.clock == use.end.clock && earlier.site == use.site)
                alike = &earlier;
        }
        if (alike != nullptr)
            alike->bytes |= use.bytes;
        else
            uses.push_back(use);
        std::erase_if(uses, [](const SharedUse& each) { return each.bytes == 0; });
    }

    ClusterOrder m_order;
    AsyncFindings m_findings;
    std::vector<BlockState> m_blocks;
};

class AsyncObserver final : public Observer {
public:
    AsyncObserver(std::shared_ptr<AsyncCheck> check, const Block& block) : m_check(std::move(check)), m_block(block) {}

    bool wantsAccesses() const override { return true; }
    bool caresAbout(const Region& region, AccessKind /*kind*/) const override {
        return region.space == ptx::Space::Shared;
    }

    void onBlockStart() override {
        if (m_block.rank() == 0)
            m_check->start();
    }
    void onAccess(const Warp& warp, const Instruction& step, const Access& access) override {
        if (caresAbout(access.region, access.kind) && !access.isMemoryBarrier)
            m_check->noteAccess(warp, step, access);
    }
    void onRemoteAccess(const Warp& warp, const Instruction& step, const Access& access) override {
        onAccess(warp, step, access);
    }
    void onAsyncAccess(const Warp& warp, const Instruction& step, const AsyncAccess& access) override {
        m_check->noteAsyncAccess(warp, step, access);
    }
    void onSync(const Warp& warp, const Instruction& step, const SyncEvent& event) override {
        m_check->noteSync(warp, step, event);
    }
    void onBarrier(const BarrierRelease& release) override { m_check->order().passBarrier(m_block, release); }
    void onSignal(const Warp& warp, const Access& access) override {
        if (!access.isMemoryBarrier)
            m_check->order().signal(warp);
    }
    void onListen(const Warp& warp, const Instruction& /*step*/, const Access& access, LaneMask /*swapped*/) override {
        if (!access.isMemoryBarrier)
            m_check->order().listen(warp);
    }

private:
    std::shared_ptr<AsyncCheck> m_check;
    const Block& m_block;
};

} // namespace

void addAsyncCheck(Cluster& cluster) {
    const auto check = std::make_shared<AsyncCheck>(cluster);
    for (const auto& block : cluster.blocks())
        block->addObserver(std::make_unique<AsyncObserver>(check, *block));
}

} // namespace kp::sim

#include "core/sim/checks/race_check.h"

#include "core/sim/checks/settled_reads.h"
#include "core/sim/checks/wording.h"
#include "core/sim/exec/address_map.h"
#include "core/sim/exec/block.h"

#include <fmt/format.h>

namespace kp::sim {
namespace {

enum class Distance { SameWarp, SameBlock, OtherBlock };

Distance distanceBetween(const Touch& one, const Touch& other) {
    if (one.block != other.block)
        return Distance::OtherBlock;
    return one.thread() / warpLanes == other.thread() / warpLanes ? Distance::SameWarp : Distance::SameBlock;
}

std::string_view adviceFor(const Touch& one, const Touch& other) {
    const Distance distance = distanceBetween(one, other);
    if (distance == Distance::OtherBlock)
        return "Blocks run in any order: use an atomic, a fence and a flag, or a second kernel.";
    if (distance == Distance::SameWarp && other.isStrong() && !one.writes() && other.kind() == AccessKind::Store)
        return "Volatile does not keep lanes in step: put __syncwarp() between the read and the write, or use an "
               "atomic.";
    if (one.site() == other.site() && one.writes() && other.writes())
        return "Give each thread a place of its own, or use an atomic.";
    if (one.site() == other.site())
        return "Put __syncthreads() between the turns of a loop, or between this line's read and its write. If several "
               "threads update one place, use an atomic.";
    return distance == Distance::SameWarp
               ? "Put __syncthreads() between them, or __syncwarp() if only lanes of one warp ever share the place."
               : "Put __syncthreads() between them.";
}

/// That of the first of the lanes.
std::uint64_t pageOf(const Access& access, LaneMask lanes) {
    return access.offsets[firstLane(lanes)] / ShadowPage::bytes;
}

/// The bytes of an access that count: a wide load may fetch elements that nothing uses.
std::uint32_t bytesThatCount(const Instruction& step, const Access& access) {
    if (access.kind != AccessKind::Load || step.elementBytes == 0 || step.elementBytes >= access.bytes ||
        access.bytes / step.elementBytes > 8)
        return ~0U;
    std::uint32_t bytes = 0;
    for (unsigned byte = 0; byte < access.bytes; ++byte)
        bytes |= hasLane(step.use.usedElements, byte / step.elementBytes) ? laneBit(byte) : 0;
    return bytes;
}

} // namespace

class RaceCheck::BlockObserver final : public Observer {
public:
    BlockObserver(RaceCheck& check, const Block& block)
        : m_check(check), m_block(block), m_order(block.warpCount(), check.m_signals) {
        for (const Region& array : block.sharedArrays()) {
            m_shared.emplace_back(array.bytes / ShadowPage::bytes + 1);
            m_settled.emplace_back(array.bytes);
            m_quiet.emplace_back();
        }
    }

    bool wantsAccesses() const override { return true; }
    bool caresAbout(const Region& region, AccessKind kind) const override {
        return region.space == ptx::Space::Shared ||
               (region.space == ptx::Space::Global && (kind != AccessKind::Load || m_check.mayBeWritten(region)));
    }

    void onBlockStart() override {
        ++m_blocksWatched;
        forgetQuietReads();
        m_order.start(static_cast<std::uint32_t>(m_block.number()));
    }
    void onFence(const Warp& warp, LaneMask lanes, Scope scope) override { m_order.fence(warp.index, lanes, scope); }
    void onSignal(const Warp& /*warp*/, LaneMask /*lanes*/) override { m_order.signal(); }
    void onListen(const Warp& warp, LaneMask lanes) override { m_order.listen(warp.index, lanes); }

    void onWarpMeeting(const Warp& warp, const Instruction& /*step*/, LaneMask lanes, LaneMask /*absent*/) override {
        m_order.meet(warp.index, lanes, (warp.flow->live() & ~lanes) == 0);
    }

    void onBarrier(const BarrierRelease& release) override {
        if (release.isForWholeBlock) {
            forgetQuietReads();
            return m_order.passBarrier();
        }
        for (const Arrival& arrival : release.arrivals)
            m_order.fence(arrival.warp->index, arrival.lanes, Scope::Block);
        m_order.signal();
        for (const Arrival& arrival : release.arrivals)
            m_order.listen(arrival.warp->index, arrival.lanes);
    }

    void onAccess(const Warp& warp, const Instruction& step, const Access& access) override {

        if (!caresAbout(access.region, access.kind))
            return;
        const unsigned lane = firstLane(access.lanes);
        const Event event{step,
                          access,
                          bytesThatCount(step, access),
                          {m_order.block(), m_order.clock(), touchBitsOf(warp, step, access, lane) - lane},
                          step.borrowsSite || step.use.isVolatileData ? &warp : nullptr};
        if (access.region.space == ptx::Space::Global)
            recordGlobal(event);
        else if (!putOff(event))
            recordShared(event);
    }

private:
    struct Event {
        const Instruction& step;
        const Access& access;
        std::uint32_t bytesThatCount;
        Touch touch;                      ///< That of lane 0, were it like the first that is active.
        const Warp* unevenWarp = nullptr; ///< Set where its lanes may differ in site or strength.
    };

    struct PutOffRead {
        explicit PutOffRead(const Event& event)
            : step(&event.step), touch(event.touch), lanes(event.access.lanes), bytes(event.access.bytes),
              bytesThatCount(event.bytesThatCount) {
            std::ranges::copy(event.access.offsets, offsets.begin());
        }

        const Instruction* step;
        Touch touch;
        LaneMask lanes;
        unsigned bytes;
        std::uint32_t bytesThatCount;
        Lanes<std::uint32_t> offsets;
    };

    /// Reads of a shared array that nothing has written since the last barrier. They matter only if a write comes
    /// before the next, which for a tile is seldom, so until then they are not entered in the shadow.
    struct QuietReads {
        static constexpr std::size_t most = 4096;

        bool isQuiet = true;
        std::vector<PutOffRead> reads;
    };

    void forgetQuietReads() {
        for (QuietReads& array : m_quiet) {
            array.isQuiet = true;
            array.reads.clear();
        }
    }

    /// False where the access must be recorded now. Those that were put off have then been recorded before it.
    bool putOff(const Event& event) {
        const Access& access = event.access;
        QuietReads& array = m_quiet[access.region.index];
        if (array.isQuiet && access.kind == AccessKind::Load && access.ordering == Ordering::Weak &&
            array.reads.size() < QuietReads::most) {
            array.reads.emplace_back(event);
            return true;
        }
        for (const PutOffRead& read : array.reads) {
            Lanes<std::uint64_t> offsets;
            std::ranges::copy(read.offsets, offsets.begin());
            const Access earlier{access.region, AccessKind::Load, Ordering::Weak, read.lanes, read.bytes, offsets};
            recordUnsettling({*read.step, earlier, read.bytesThatCount, read.touch});
        }
        array.isQuiet = false;
        array.reads.clear();
        return false;
    }

    /// Volatile is no barrier: threads that pass data through it, with no fence anywhere, still race.
    std::uint32_t touchBitsOf(const Warp& warp, const Instruction& step, const Access& access, unsigned lane) const {
        const unsigned thread = warp.threadOf(lane);
        const bool isData = step.use.isVolatileData && !step.isSpeculative && !m_order.hasHeardSignal(thread);
        const bool isStrong = step.use.seedsSwap || (access.ordering != Ordering::Weak && !isData);
        return Touch::bitsOf(thread, access.kind, isStrong, m_block.siteOf(warp, step, lane));
    }

    /// Calls `after(cell, offset)` for each cell that the lane's access has gone through.
    template <bool IsShared, typename After>
    void recordLane(ShadowPage& page, const Event& event, unsigned lane, const After& after) {
        const Access& access = event.access;
        const Touch touch{event.touch.block, event.touch.clock,
                          event.unevenWarp != nullptr ? touchBitsOf(*event.unevenWarp, event.step, access, lane)
                                                      : event.touch.bits + lane};
        const std::uint64_t offset = access.offsets[lane];
        const unsigned cellBytes = 1U << page.cellShift;
        Cell* cell = &page.cells[(offset % ShadowPage::bytes) >> page.cellShift];
        for (unsigned byte = 0; byte < access.bytes; byte += cellBytes, ++cell) {
            if (access.kind == AccessKind::Store && access.ordering == Ordering::Weak)
                write<IsShared>(*cell, touch, storedValue(access, lane, byte, cellBytes), event, offset + byte);
            else if (((event.bytesThatCount >> byte) & ((1U << cellBytes) - 1)) != 0)
                share<IsShared>(*cell, touch, event, offset + byte);
            after(*cell, offset + byte);
        }
    }

    [[gnu::flatten]] void recordGlobal(const Event& event) {
        const Access& access = event.access;

        for (LaneMask remaining = access.lanes; remaining != 0;) {
            const std::uint64_t index = pageOf(access, remaining);
            m_check.m_shadow.withPage(access.region.index, index, [&](ShadowPage& page) {
                page.prepareFor(access.bytes, m_check.m_budget);
                for (; remaining != 0 && pageOf(access, remaining) == index; remaining &= remaining - 1)
                    recordLane<false>(page, event, firstLane(remaining),
                                      [](const Cell& /*cell*/, std::uint64_t /*offset*/) {});
            });
        }
    }

    /// Calls `visit(page, lane)` for the lanes of an access to shared memory.
    template <typename Visit>
    void forEachSharedLane(const Access& access, LaneMask lanes, const Visit& visit) {
        while (lanes != 0) {
            const std::uint64_t index = pageOf(access, lanes);
            ShadowPage& page = m_shared[access.region.index][index];
            page.prepareFor(access.bytes, m_check.m_budget);
            for (; lanes != 0 && pageOf(access, lanes) == index; lanes &= lanes - 1)
                visit(page, firstLane(lanes));
        }
    }

    void recordShared(const Event& event) {
        const Access& access = event.access;
        if (access.kind == AccessKind::Load && access.ordering == Ordering::Weak &&
            access.bytes >= SettledReads::wordBytes)
            recordSettling(event);
        else
            recordUnsettling(event);
    }

    [[gnu::flatten, gnu::noinline]] void recordUnsettling(const Event& event) {
        SettledReads& settled = m_settled[event.access.region.index];
        forEachSharedLane(event.access, event.access.lanes, [&](ShadowPage& page, unsigned lane) {
            recordLane<true>(page, event, lane,
                             [&](const Cell& /*cell*/, std::uint64_t offset) { settled.unsettle(offset); });
        });
    }

    /// For a plain read of whole words.
    [[gnu::flatten, gnu::noinline]] void recordSettling(const Event& event) {
        const Access& access = event.access;
        SettledReads& settled = m_settled[access.region.index];
        const std::uint64_t era = std::uint64_t{m_blocksWatched} << 32U | m_order.clock();
        const unsigned warp = event.touch.thread() / warpLanes;
        // Neighbouring lanes often read one word, which two of them settle.
        std::uint64_t lastSettled = UINT64_MAX;
        forEachSharedLane(access, settled.unsettledLanes(access, era, warp), [&](ShadowPage& page, unsigned lane) {
            if (access.offsets[lane] == lastSettled)
                return;

            recordLane<true>(page, event, lane, [&](const Cell& cell, std::uint64_t offset) {
                const auto& [first, second] = cell.others;
                if ((1U << page.cellShift) != SettledReads::wordBytes || !hasSettled(cell))
                    return settled.unsettle(offset);
                const bool isOneWarp = distanceBetween(first, second) == Distance::SameWarp;
                settled.settle(offset, era, isOneWarp ? first.thread() / warpLanes : SettledReads::everyWarp);
            });
            if (settled.isSettled(access.offsets[lane], access.bytes, era, warp))
                lastSettled = access.offsets[lane];
        });
    }

    bool hasSettled(const Cell& cell) const {
        const auto isFreshRead = [&](const Touch& touch) {
            return touch.clock == m_order.clock() && touch.block == m_order.block() && !touch.writes();
        };
        constexpr unsigned noThread = ~0U;
        return isFreshRead(cell.others[1]) && isFreshRead(cell.others[0]) &&
               cell.others[0].thread() != cell.others[1].thread() && isPast<true>(cell.write, noThread);
    }

    static std::uint32_t storedValue(const Access& access, unsigned lane, unsigned byte, unsigned count) {
        const std::uint8_t* const data = &(*access.stored)[lane * access.bytes + byte];
        return count == 4 ? loadRaw<std::uint32_t>(data) : (count == 2 ? loadRaw<std::uint16_t>(data) : *data);
    }

    /// What an earlier block left in the shadow of shared memory is of no account.
    template <bool IsShared>
    bool isPast(const Touch& earlier, unsigned thread) const {
        return (IsShared && earlier.block != m_order.block()) || m_order.isPlainlyBefore(earlier, thread);
    }

    template <bool IsShared>
    void compare(const Touch& earlier, const Touch& touch, const Event& event, std::uint64_t offset) {
        if (!isPast<IsShared>(earlier, touch.thread()))
            investigate(earlier, touch.bits, event, offset);
    }

    /// Threads that write the same value, as to raise a flag, leave the same result in any order. Between blocks
    /// that holds for a constant only: equal results there are mostly an accident of the input.
    template <bool IsShared>
    void write(Cell& cell, const Touch& touch, std::uint32_t value, const Event& event, std::uint64_t offset) {
        if (cell.value != value || (!IsShared && cell.write.block != touch.block && !event.step.use.storesConstant))
            compare<IsShared>(cell.write, touch, event, offset);
        for (const Touch& other : cell.others)
            compare<IsShared>(other, touch, event, offset);
        cell = {touch, value};
    }

    template <bool IsShared>
    void share(Cell& cell, const Touch& touch, const Event& event, std::uint64_t offset) {
        compare<IsShared>(cell.write, touch, event, offset);
        auto& [first, second] = cell.others;
        for (const Touch& other : cell.others) {
            if ((other.writes() || touch.writes()) && !(other.isStrong() && touch.isStrong()))
                compare<IsShared>(other, touch, event, offset);
        }
        // A thread's read must not hide its own atomic, nor its atomic its read.
        const bool hidesOwn = first.kind() != touch.kind() && first.thread() == touch.thread() &&
                              first.block == touch.block && first.clock != 0;
        if (isPast<IsShared>(first, touch.thread()) && !hidesOwn)
            first = touch;
        else if (isPast<IsShared>(second, touch.thread()) ||
                 distanceBetween(first, touch) >= distanceBetween(first, second))
            second = touch;
    }

    [[gnu::noinline]] void investigate(const Touch& earlier, std::uint32_t bits, const Event& event,
                                       std::uint64_t offset) {
        const Touch touch{event.touch.block, event.touch.clock, bits};
        if (m_order.isBefore(earlier, touch.thread()))
            return;
        // The finding stands at the read, which is where the wrong value comes in.
        const Touch& main = earlier.writes() ? touch : earlier;
        const Touch& other = earlier.writes() ? earlier : touch;
        m_block.report({FindingKind::Race, main.site(), other.site()}, [&] {
            const Launch& launch = m_block.launch();
            const Region& region = event.access.region;
            return fmt::format("Race in {} memory: {} {} {} on {}, and {} {} it on {}, in no fixed order. {}",
                               region.space == ptx::Space::Shared ? "shared" : "global",
                               launch.describeThread(main.block, main.thread()), pastTenseOf(main.kind()),
                               describeElement(region, event.step, static_cast<std::int64_t>(offset)),
                               launch.describeSite(main.site(), main.site()),
                               launch.describeThread(other.block, other.thread()), pastTenseOf(other.kind()),
                               launch.describeSite(other.site(), main.site()), adviceFor(main, other));
        });
    }

    RaceCheck& m_check;
    const Block& m_block;
    HappensBefore m_order;
    std::vector<std::vector<ShadowPage>> m_shared;
    std::vector<SettledReads> m_settled;
    std::vector<QuietReads> m_quiet;
    std::uint32_t m_blocksWatched = 0;
};

RaceCheck::RaceCheck(const Program& program, const GlobalMemory& memory) {
    if (!program.writeOrigins)
        return;
    std::vector<std::uint64_t> origins = program.writeOrigins->constants;
    for (const std::uint32_t offset : program.writeOrigins->parameters)
        origins.push_back(loadRaw<std::uint64_t>(memory.regions()[ParameterRegion].data + offset));
    m_writtenRegions.emplace();
    for (const std::uint64_t origin : origins) {
        if (origin >= addresses::hostAddressEnd)
            m_writtenRegions->push_back(
                static_cast<std::uint32_t>(addresses::slotOf(origin) - addresses::FirstRegionSlot));
        else
            m_writesHostMemory = m_writesHostMemory || memory.attachedNear(origin) != nullptr;
    }
}

/// Attached regions lie side by side, so an index can lead from any to any other.
bool RaceCheck::mayBeWritten(const Region& region) const {
    if (!m_writtenRegions)
        return true;
    return region.hostAddress != 0 ? m_writesHostMemory
                                   : std::ranges::find(*m_writtenRegions, region.index) != m_writtenRegions->end();
}

std::unique_ptr<Observer> RaceCheck::makeObserver(const Block& block) {
    return std::make_unique<BlockObserver>(*this, block);
}

} // namespace kp::sim

#include "core/sim/checks/race_check.h"

#include "core/base/text.h"
#include "core/sim/checks/race_rules.h"
#include "core/sim/checks/settled_reads.h"
#include "core/sim/checks/wording.h"
#include "core/sim/exec/address_map.h"
#include "core/sim/exec/cluster.h"

#include <fmt/format.h>

namespace kp::sim {
namespace {

Scope scopeOf(Ordering ordering) {
    return includes(ordering, Ordering::BlockScope) ? Scope::Block : Scope::Device;
}

/// Whether other blocks can reach it.
bool isInReach(const Region& region) {
    return region.space == ptx::Space::Global || (region.owner != nullptr && region.owner->cluster().size() > 1);
}

/// Those of a cluster have the top bit, then the number of a block, and then a shared address or 0 for the barrier.
Flag flagInCluster(std::uint64_t block, std::uint64_t address) {
    return Flag{1} << 63U | block << addresses::rankShift | address;
}

Flag flagAt(const Region& region, std::uint64_t offset) {
    if (region.owner != nullptr && isInReach(region))
        return flagInCluster(region.owner->number(), (region.sharedOffset + offset) / 4);
    return (std::uint64_t{region.index} * 2 + (region.space == ptx::Space::Global ? 1 : 2)) << addresses::slotShift |
           offset / 4;
}

/// Calls `visit(lanes, use)` for each run of lanes that have one flag.
template <typename Visit>
void forEachFlag(const Access& access, const Visit& visit) {
    for (LaneMask remaining = access.lanes; remaining != 0;) {
        const std::uint64_t offset = access.offsets[firstLane(remaining)];
        LaneMask lanes = 0;
        for (; remaining != 0 && access.offsets[firstLane(remaining)] == offset; remaining &= remaining - 1)
            lanes |= laneBit(firstLane(remaining));
        visit(lanes, HappensBefore::FlagUse{flagAt(access.region, offset), isInReach(access.region),
                                            scopeOf(access.ordering)});
    }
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
        m_hasPassedBarrier = false;
        forgetQuietReads();
        m_order.start(static_cast<std::uint32_t>(m_block.number()));
    }
    void onFence(const Warp& warp, LaneMask lanes, Ordering ordering) override {
        if (includes(ordering, Ordering::Acquires))
            m_order.acquire(warp.index, lanes, scopeOf(ordering));
        if (includes(ordering, Ordering::Releases))
            m_order.release(warp.index, lanes, scopeOf(ordering));
    }

    void onSignal(const Warp& warp, const Access& access) override {
        if (includes(access.ordering, Ordering::Releases))
            m_order.release(warp.index, access.lanes, scopeOf(access.ordering));
        if (!m_order.isSilent(warp.index) && caresAbout(access.region, access.kind))
            forEachFlag(access, [&](LaneMask lanes, const HappensBefore::FlagUse& use) {
                m_order.signal(warp.index, lanes, use);
            });
    }

    void onListen(const Warp& warp, const Instruction& step, const Access& access, LaneMask swapped) override {
        if (m_order.isSilent(warp.index) && swapped == 0)
            return;
        forEachFlag(access, [&](LaneMask lanes, const HappensBefore::FlagUse& use) {
            m_order.listen(warp.index, lanes, use, swapped & lanes);
        });
        // A library knows what the hardware needs, and leaves out the fences that it can.
        if (step.isSpeculative || !m_block.program().isUsersSite[m_block.siteOf(warp, step, firstLane(access.lanes))])
            m_order.acquire(warp.index, access.lanes, Scope::Device);
        else if (includes(access.ordering, Ordering::Acquires))
            m_order.acquire(warp.index, access.lanes, scopeOf(access.ordering));
    }

    void onSync(const Warp& warp, const Instruction& /*step*/, const SyncEvent& event) override {
        const HappensBefore::FlagUse barrier{flagInCluster(m_block.cluster().firstBlock(), 0), true, Scope::Device};
        if (event.kind == SyncEvent::ClusterArrival) {
            m_order.release(warp.index, event.lanes, Scope::Device);
            m_order.signal(warp.index, event.lanes, barrier);
        } else if (event.kind == SyncEvent::ClusterPass) {
            m_order.listen(warp.index, event.lanes, barrier, 0);
            m_order.acquire(warp.index, event.lanes, Scope::Device);
        }
    }

    void onWarpMeeting(const Warp& warp, const Instruction& /*step*/, LaneMask lanes, LaneMask /*absent*/) override {
        m_order.meet(warp.index, lanes, (warp.flow->live() & ~lanes) == 0);
    }

    void onBarrier(const BarrierRelease& release) override {
        if (release.isForWholeBlock) {
            m_hasPassedBarrier = true;
            forgetQuietReads();
            return m_order.passBarrier();
        }
        for (const Arrival& arrival : release.arrivals)
            m_order.release(arrival.warp->index, arrival.lanes, Scope::Block);
        for (const Arrival& arrival : release.arrivals)
            m_order.signal(arrival.warp->index, arrival.lanes, {arrival.request.barrier + 1});
        for (const Arrival& arrival : release.arrivals) {
            m_order.listen(arrival.warp->index, arrival.lanes, {arrival.request.barrier + 1}, 0);
            m_order.acquire(arrival.warp->index, arrival.lanes, Scope::Block);
        }
    }

    void onAccess(const Warp& warp, const Instruction& step, const Access& access) override {

        if (!caresAbout(access.region, access.kind))
            return;
        const unsigned lane = firstLane(access.lanes);
        const Event event{step,
                          access,
                          bytesThatCount(step, access),
                          {m_order.block(), m_order.clock(), touchBitsOf(warp, step, access, lane) - lane},
                          step.borrowsSite || includes(access.ordering, Ordering::Volatile) ||
                                  m_order.unfenced(warp.index, Scope::Device) != 0
                              ? &warp
                              : nullptr};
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

    std::uint32_t touchBitsOf(const Warp& warp, const Instruction& step, const Access& access, unsigned lane) const {
        const unsigned thread = warp.threadOf(lane);
        const bool synchronises = includes(access.ordering, Ordering::Volatile) && m_order.synchronises(thread);
        const Strength strength = access.ordering == Ordering::Weak && !step.use.seedsSwap
                                      ? Strength::Plain
                                      : strengthOf(step, access, synchronises);
        std::uint32_t bits = Touch::bitsOf(thread, access.kind, strength, m_block.siteOf(warp, step, lane));
        for (const Scope scope : {Scope::Block, Scope::Device})
            bits |= hasLane(m_order.unfenced(warp.index, scope), lane) ? Touch::unfencedBit(scope) : 0;
        return bits;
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
            else if (access.kind == AccessKind::Store && access.stored != nullptr)
                share<IsShared>(*cell, touch, event, offset + byte, storedValue(access, lane, byte, cellBytes));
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
    void share(Cell& cell, const Touch& touch, const Event& event, std::uint64_t offset,
               std::optional<std::uint32_t> stored = std::nullopt) {
        compare<IsShared>(cell.write, touch, event, offset);
        auto& [first, second] = cell.others;
        for (const Touch& other : cell.others) {
            if ((other.writes() || touch.writes()) && !isPast<IsShared>(other, touch.thread()) &&
                (other.strength() == Strength::Plain || touch.strength() == Strength::Plain ||
                 (strongAccessesConflict(other, touch) &&
                  !isHarmlessVolatile(cell, other, touch, flagAt(event.access.region, offset), stored))))
                investigate(other, touch.bits, event, offset);
        }
        cell.value = stored.value_or(cell.value);
        // A thread's read must not hide its own atomic, nor its atomic its read.
        const bool hidesOwn = first.kind() != touch.kind() && first.thread() == touch.thread() &&
                              first.block == touch.block && first.clock != 0;
        if (isPast<IsShared>(first, touch.thread()) && !hidesOwn)
            first = touch;
        else if (isPast<IsShared>(second, touch.thread()) ||
                 distanceBetween(first, touch) >= distanceBetween(first, second))
            second = touch;
    }

    /// Volatile accesses may meet at a flag, which is a place that threads wait on, and stores may meet with one value.
    [[gnu::noinline]] bool isHarmlessVolatile(const Cell& cell, const Touch& earlier, const Touch& touch, Flag flag,
                                              std::optional<std::uint32_t> stored) const {
        if (!earlier.isVolatile() || !touch.isVolatile())
            return false;
        const bool areStores = earlier.writes() && touch.writes();
        if (!areStores && earlier.strength() == Strength::LoneVolatile && touch.strength() == Strength::LoneVolatile)
            return false;
        const auto polls = [](const Touch& each) { return each.strength() == Strength::Polling; };
        return (areStores && stored == cell.value) || std::ranges::any_of(cell.others, polls) ||
               m_order.heardBy(touch.thread()).hasHeard(flag);
    }

    /// For a write that stands above the read which it follows, as where a tile is filled again too early.
    bool isOfNextTurn(const Touch& earlier, const Touch& touch) const {
        const std::vector<SourceLine>& sites = m_block.program().sites;
        return !earlier.writes() && earlier.block == touch.block && m_hasPassedBarrier &&
               sites[touch.site()] < sites[earlier.site()];
    }

    [[gnu::noinline]] void investigate(const Touch& earlier, std::uint32_t bits, const Event& event,
                                       std::uint64_t offset) {
        const Touch touch{event.touch.block, event.touch.clock, bits};
        const bool bypassesCaches =
            touch.strength() != Strength::Plain || contains(m_block.program().opcodes[event.step.opcode], ".cg");
        const Order order = m_order.orderOf(earlier, touch.thread(), bypassesCaches);
        // The atomics on one word have one order, so the thread that took the last ticket may reset the counter.
        if (order == Order::Before || (earlier.kind() == AccessKind::Atomic && touch.strength() == Strength::Plain &&
                                       m_order.heardBy(touch.thread()).hasHeard(flagAt(event.access.region, offset))))
            return;
        // Thrust and CUB order their blocks by what the hardware does, as where they compact an array in place.
        const auto isLibrarys = [&](Site site) {
            const std::string& file = m_block.program().sites[site].file;
            return !m_block.program().isUsersSite[site] && (contains(file, "/cub/") || contains(file, "/thrust/"));
        };
        if (earlier.block != touch.block && isLibrarys(earlier.site()) && isLibrarys(touch.site()))
            return;
        const bool isHint = order == Order::BarrierForFence;
        if (isHint && (event.step.isSpeculative || !m_block.program().isUsersSite[touch.site()]))
            return;
        // The finding stands at the read, which is where the wrong value comes in.
        const Touch& main = earlier.writes() ? touch : earlier;
        const Touch& other = earlier.writes() ? earlier : touch;
        const Region& region = event.access.region;
        const FindingKey key{isHint ? FindingKind::MissingFence : FindingKind::Race,
                             main.site(),
                             other.site(),
                             ThreadNumber{main.block, main.thread()},
                             ThreadNumber{other.block, other.thread()},
                             region.name,
                             offset};
        m_block.report(key, [&] {
            const Launch& launch = m_block.launch();
            return fmt::format(
                "{}{} {} {} on {}, and {} {} it on {}{}. {}",
                isHint ? ""
                       : (region.space == ptx::Space::Shared ? "Race in shared memory: " : "Race in global memory: "),
                launch.describeThread(main.block, main.thread()), pastTenseOf(main.kind()),
                describeElement(region, event.step, static_cast<std::int64_t>(offset)),
                launch.describeSite(main.site(), main.site()), launch.describeThread(other.block, other.thread()),
                pastTenseOf(other.kind()), launch.describeSite(other.site(), main.site()),
                isHint ? "" : ", in no fixed order",
                order == Order::None && isOfNextTurn(earlier, touch)
                    ? "If that write is of a loop's next turn, put __syncthreads() after the read too. Otherwise put "
                      "it between them."
                    : adviceOnRace(main, other, order));
        });
    }

    RaceCheck& m_check;
    const Block& m_block;
    HappensBefore m_order;
    std::vector<std::vector<ShadowPage>> m_shared;
    std::vector<SettledReads> m_settled;
    std::vector<QuietReads> m_quiet;
    std::uint32_t m_blocksWatched = 0;

    bool m_hasPassedBarrier = false;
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

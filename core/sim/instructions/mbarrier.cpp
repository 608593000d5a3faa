#include "core/sim/instructions/mbarrier.h"

#include "core/sim/exec/lanewise.h"
#include "core/sim/exec/placement.h"
#include "core/sim/instructions/qualifiers.h"

#include "core/base/text.h"
#include "core/sim/instructions/cluster.h"
#include <fmt/format.h>

namespace kp::sim {
namespace {

using U32 = std::uint32_t;
using U64 = std::uint64_t;

/// The step's `mode`.
enum Flags : U32 { Drops = 1, Completes = 2 };

/// An arrival's token has the parity as its lowest bit, and above it how many arrivals were pending.
U32 pendingCount(U64 token) {
    return static_cast<U32>(token >> 1U);
}

/// Calls `use(access, offset)` for each barrier that active lanes name, with those lanes.
template <typename Use>
void forEachBarrier(Warp& warp, const Instruction& step, AccessKind kind, const Use& use) {
    const Ordering direction = kind == AccessKind::Load ? Ordering::Acquires : Ordering::Releases;
    const Ordering scope = warp.block->cluster().size() > 1 ? Ordering::Strong : Ordering::BlockScope;
    const Transfer transfer{step.address.space, warp.active, sizeof(U64), Ordering::Strong | scope | direction};
    forEachRegion(warp, step, kind, transfer, addressesOf(warp, step), [&](Access& access) {
        if (access.region.space != ptx::Space::Shared)
            return warp.block->fail(warp, step, firstLane(access.lanes), FindingKind::Fault,
                                    "used an mbarrier that is not in shared memory.");
        access.isMemoryBarrier = true;
        for (LaneMask remaining = access.lanes; remaining != 0; remaining &= ~access.lanes) {
            const U64 offset = access.offsets[firstLane(remaining)];
            access.lanes = remaining & lanesWhere([&](unsigned lane) { return access.offsets[lane] == offset; });
            use(access, offset);
        }
    });
}

void initialise(Warp& warp, const Instruction& step) {
    forEachBarrier(warp, step, AccessKind::Store, [&](const Access& access, U64 offset) {
        const unsigned lane = firstLane(access.lanes);
        MemoryBarrier& barrier = access.region.owner->memoryBarriers().at(access.region, offset);
        warp.block->announceAccess(warp, step, access);
        MemoryBarriers::initialise(barrier, warp.registers.read<U32>(step.operands[0])[lane],
                                   warp.block->siteOf(warp, step, lane));
        warp.block->announce(&Observer::onSync, warp, step, SyncEvent{SyncEvent::BarrierInit, access.lanes, &barrier});
    });
}

void failForExcessArrival(Warp& warp, const Instruction& step, unsigned lane, const MemoryBarrier& barrier) {
    Block& block = *warp.block;
    FindingKey key = block.keyOf(FindingKind::Mbarrier, warp, step, lane);
    key.otherSite = barrier.initSite;
    block.fail(warp, key,
               fmt::format("{} arrived on the mbarrier {}, whose phase has no room for that: {} set it up for {}{}.",
                           block.describeThread(warp, lane), barrier.name(),
                           block.launch().describeSite(barrier.initSite, key.site), counted(barrier.count, "arrival"),
                           barrier.pending > 0
                               ? ""
                               : fmt::format(", and it still waits for {} of its {} bytes. Check the count, the byte "
                                             "count and the wait before this",
                                             barrier.expectedBytes - barrier.landedBytes, barrier.expectedBytes)));
}

/// Operands: the token, the number of arrivals, and the bytes that are expected or have come.
void arrive(Warp& warp, const Instruction& step) {
    const Lanes<U32>& arrivals = warp.registers.read<U32>(step.operands[1]);
    const Lanes<U32>& bytes = warp.registers.read<U32>(step.operands[2]);
    const bool completes = (step.mode & Completes) != 0;
    Lanes<U64> tokens{};
    forEachBarrier(warp, step, AccessKind::Atomic, [&](const Access& access, U64 offset) {
        MemoryBarrier* const barrier =
            access.region.owner->memoryBarriers().validAt(access.region, offset, warp, step, firstLane(access.lanes));
        if (barrier == nullptr)
            return;
        MemoryBarriers& barriers = access.region.owner->memoryBarriers();
        barriers.settle(*barrier);
        beforeStrongWrite(warp, access);
        warp.block->announce(&Observer::onSync, warp, step,
                             SyncEvent{SyncEvent::BarrierArrival, access.lanes, barrier});
        for (LaneMask lanes = access.lanes; lanes != 0; lanes &= lanes - 1) {
            const unsigned lane = firstLane(lanes);
            tokens[lane] = U64{barrier->pending} << 1U | barrier->parity();
            barrier->landedBytes += completes ? bytes[lane] : 0;
            if (!completes && bytes[lane] > 0)
                barrier->expectSite = warp.block->siteOf(warp, step, lane);
            if (!barriers.arrive(*barrier, arrivals[lane], completes ? 0 : bytes[lane], (step.mode & Drops) != 0))
                return failForExcessArrival(warp, step, lane, *barrier);
        }
    });
    warp.registers.write(step.operands[0], warp.active, tokens);
}

/// Operands: the result, and a token or a parity.
void testPhase(Warp& warp, const Instruction& step) {
    Block& block = *warp.block;
    const Lanes<U32>& awaited = warp.registers.read<U32>(step.operands[1]);
    LaneMask complete = 0;
    forEachBarrier(warp, step, AccessKind::Load, [&](Access access, U64 offset) {
        MemoryBarrier* const barrier =
            access.region.owner->memoryBarriers().validAt(access.region, offset, warp, step, firstLane(access.lanes));
        if (barrier == nullptr)
            return;
        const auto heldLanes = [&] {
            return access.lanes & lanesWhere([&](unsigned lane) { return awaited[lane] % 2 == barrier->parity(); });
        };
        if (heldLanes() != 0)
            access.region.owner->memoryBarriers().settle(*barrier);
        const LaneMask held = heldLanes();
        if (held != 0) {
            MemoryBarrier::Waiters& waiters = barrier->waiters[warp.index];
            waiters = {waiters.lanes | held, block.siteOf(warp, step, firstLane(held))};
        }
        complete |= access.lanes &= ~held;
        if (access.lanes != 0) {
            block.announce(&Observer::onListen, warp, step, access, LaneMask{0});
            block.announce(&Observer::onSync, warp, step, SyncEvent{SyncEvent::BarrierPass, access.lanes, barrier});
        }
    });
    if (complete != warp.active) {
        warp.flow->poll(complete);
        block.noteBarrierPoll();
    }
    warp.registers.setPredicate(step.operands[0], warp.active, complete);
}

void emitAt(Decoder& decoder, std::size_t addressAt, Handler handler, std::vector<Operand> operands, U32 flags = 0) {
    const Address address = decoder.address(decoder.operand(addressAt), takeSpace(decoder));
    takeOrdering(decoder, Ordering::Strong);
    decoder.takeOneOf({"b64"});
    Instruction& step = decoder.emit(plain(handler), std::move(operands), flags);
    step.address = address;
    step.elementBytes = sizeof(U64);
}

void decodeArrival(Decoder& decoder, bool drops) {
    decoder.accept("noComplete");
    const bool expectsTransactions = decoder.accept("expect_tx");
    const Operand one = decoder.constant(1, b32Type);
    const Operand count = decoder.operandCount() > 2 ? decoder.source(decoder.operand(2), b32Type) : one;
    emitAt(decoder, 1, arrive,
           {decoder.destination(decoder.operand(0), b64Type), expectsTransactions ? one : count,
            expectsTransactions ? count : decoder.constant(0, b32Type)},
           drops ? U32{Drops} : 0);
}

} // namespace

void decodeMemoryBarrier(Decoder& decoder) {
    const auto word = [&](std::size_t index) { return decoder.source(decoder.operand(index), b32Type); };
    const Operand zero = decoder.constant(0, b32Type);
    if (const auto arrival = decoder.acceptOneOf({"arrive", "arrive_drop"})) {
        decodeArrival(decoder, arrival == 1U);
    } else if (decoder.accept("init")) {
        noteAsyncWork(decoder);
        emitAt(decoder, 0, initialise, {word(1)});
    } else if (decoder.accept("inval")) {
        emitAt(decoder, 0, initialise, {zero});
    } else if (const auto change = decoder.acceptOneOf({"expect_tx", "complete_tx"})) {
        emitAt(decoder, 0, arrive, {decoder.temporary(b64Type), zero, word(1)}, change == 1U ? U32{Completes} : 0);
    } else if (decoder.acceptOneOf({"test_wait", "try_wait"})) {
        decoder.accept("parity");
        emitAt(decoder, 1, testPhase, {decoder.destination(decoder.operand(0), predicateType), word(2)});
    } else {
        decoder.takeOneOf({"pending_count"});
        decoder.takeType();
        decoder.emitOperation(lanewiseScalar<pendingCount>, {b32Type, b64Type});
    }
}

/// Without .noinc the instruction first raises the pending count, so that its arrival leaves it as it was.
void emitArrivalOfCopies(Decoder& decoder) {
    decoder.takeOneOf({"arrive"});
    const Operand arrivals = decoder.constant(decoder.accept("noinc") ? 1 : 0, b32Type);
    emitAt(decoder, 0, arrive, {decoder.temporary(b64Type), arrivals, decoder.constant(0, b32Type)});
}

} // namespace kp::sim

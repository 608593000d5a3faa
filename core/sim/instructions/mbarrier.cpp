#include "core/sim/instructions/mbarrier.h"

#include "core/sim/exec/lanewise.h"
#include "core/sim/exec/placement.h"
#include "core/sim/instructions/qualifiers.h"

namespace kp::sim {
namespace {

using U32 = std::uint32_t;
using U64 = std::uint64_t;

/// The eight bytes in shared memory, whose layout PTX leaves open. An arrival's token is the state before it.
struct State {
    U64 phase : 1;
    U64 expected : 20;
    U64 pending : 21;
    U64 transactions : 22;
};

/// The step's `mode`.
enum Flags : U32 { Drops = 1, Completes = 2 };

/// Calls `change(lane, state)` for each active lane's barrier. For a wait, that says whether it has succeeded.
template <typename Change>
void forEachBarrier(Warp& warp, const Instruction& step, AccessKind kind, const Change& change) {
    const Ordering direction = kind == AccessKind::Load ? Ordering::Acquires : Ordering::Releases;
    const Transfer transfer{step.address.space, warp.active, sizeof(State),
                            Ordering::Strong | Ordering::BlockScope | direction};
    forEachRegion(warp, step, kind, transfer, addressesOf(warp, step), [&](Access& access) {
        if (kind == AccessKind::Store)
            warp.block->announceAccess(warp, step, access);
        else if (kind == AccessKind::Atomic)
            beforeStrongWrite(warp, access);
        forEachLane(access.lanes, [&](unsigned lane) {
            std::uint8_t* const place = access.region.data + access.offsets[lane];
            auto state = loadRaw<State>(place);
            if constexpr (std::is_void_v<decltype(change(lane, state))>) {
                change(lane, state);
                storeRaw(place, state);
            } else if (!change(lane, state)) {
                access.lanes &= ~laneBit(lane);
            }
        });
        if (kind == AccessKind::Load && access.lanes != 0)
            warp.block->announce(&Observer::onListen, warp, step, access, LaneMask{0});
    });
}

void initialise(Warp& warp, const Instruction& step) {
    const Lanes<U32>& counts = warp.registers.read<U32>(step.operands[0]);
    forEachBarrier(warp, step, AccessKind::Store, [&](unsigned lane, State& state) {
        state = {0, counts[lane], counts[lane], 0};
    });
}

/// Operands: the token, the number of arrivals, the change in the number of transactions.
void arrive(Warp& warp, const Instruction& step) {
    const Lanes<U32>& arrivals = warp.registers.read<U32>(step.operands[1]);
    const Lanes<U32>& transactions = warp.registers.read<U32>(step.operands[2]);
    Lanes<U64> tokens{};

    forEachBarrier(warp, step, AccessKind::Atomic, [&](unsigned lane, State& state) {
        tokens[lane] = std::bit_cast<U64>(state);
        state.transactions += (step.mode & Completes) != 0 ? 0 - transactions[lane] : transactions[lane];
        state.expected -= (step.mode & Drops) != 0 ? arrivals[lane] : 0;
        state.pending -= arrivals[lane];
        if (state.pending == 0 && state.transactions == 0)
            state = {state.phase == 0 ? 1U : 0U, state.expected, state.expected, 0};
    });
    warp.block->noteBarrierArrival();
    warp.registers.write(step.operands[0], warp.active, tokens);
}

/// Operands: the result, and a token or a parity; either has the phase as its lowest bit.
void testPhase(Warp& warp, const Instruction& step) {
    const Lanes<U32>& awaited = warp.registers.read<U32>(step.operands[1]);
    LaneMask complete = 0;
    forEachBarrier(warp, step, AccessKind::Load, [&](unsigned lane, const State& state) {
        complete |= state.phase != (awaited[lane] & 1U) ? laneBit(lane) : 0;
        return hasLane(complete, lane);
    });
    if (complete != warp.active) {
        warp.flow->poll(complete);
        warp.block->noteBarrierPoll();
    }
    warp.registers.setPredicate(step.operands[0], warp.active, complete);
}

U32 pendingCount(U64 token) {
    return std::bit_cast<State>(token).pending;
}

void emitAt(Decoder& decoder, std::size_t addressAt, Handler handler, std::vector<Operand> operands, U32 flags = 0) {
    const Address address = decoder.address(decoder.operand(addressAt), takeSpace(decoder));
    takeOrdering(decoder, Ordering::Strong);
    decoder.takeOneOf({"b64"});
    Instruction& step = decoder.emit(plain(handler), std::move(operands), flags);
    step.address = address;
    step.elementBytes = sizeof(State);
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

void emitCompletionOfBytes(Decoder& decoder, const Address& barrier, const Operand& bytes) {
    decoder.emit(plain(arrive), {decoder.temporary(b64Type), decoder.constant(0, b32Type), bytes}, Completes).address =
        barrier;
}

/// Without .noinc the instruction first raises the pending count, so that its arrival leaves it as it was.
void emitArrivalOfCopies(Decoder& decoder) {
    decoder.takeOneOf({"arrive"});
    const Operand arrivals = decoder.constant(decoder.accept("noinc") ? 1 : 0, b32Type);
    emitAt(decoder, 0, arrive, {decoder.temporary(b64Type), arrivals, decoder.constant(0, b32Type)});
}

} // namespace kp::sim

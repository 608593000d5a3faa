#include "core/sim/exec/block.h"
#include "core/sim/instructions/cluster.h"
#include "core/sim/instructions/mbarrier.h"
#include "core/sim/instructions/opcodes.h"
#include "core/sim/instructions/qualifiers.h"
#include "core/sim/instructions/warp.h"

namespace kp::sim {
namespace {

/// Operands: the result, the barrier's number, the thread count, the vote. The step's `mode` is the BarrierAction,
/// and its `target` says whether the instruction is aligned.
void arriveAtBarrier(Warp& warp, const Instruction& step) {
    const unsigned lane = firstLane(warp.active);
    const BarrierRequest request{warp.registers.read<std::uint32_t>(step.operands[1])[lane] % Barriers::count,
                                 warp.registers.read<std::uint32_t>(step.operands[2])[lane],
                                 static_cast<BarrierAction>(step.mode), step.target != 0,
                                 warp.registers.predicate(step.operands[3])};
    warp.block->barriers().arrive(warp, step, request);
}

/// The step's `mode` is its Ordering.
void fence(Warp& warp, const Instruction& step) {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    warp.block->announce(&Observer::onFence, warp, warp.active, static_cast<Ordering>(step.mode));
}

void decodeBarrier(Decoder& decoder) {
    if (decoder.accept("cluster"))
        return decodeClusterBarrier(decoder);
    if (decoder.accept("warp")) {
        decoder.takeOneOf({"sync"});
        decoder.emit(rendezvousRoutine(), {decoder.source(decoder.operand(0), b32Type)});
        return;
    }
    decoder.accept("cta");
    const bool isAligned = decoder.accept("aligned") || decoder.text().opcode == "bar";
    const bool reduces = decoder.accept("red");
    const auto action = static_cast<BarrierAction>(reduces ? static_cast<unsigned>(BarrierAction::CountTrue) +
                                                                 decoder.takeOneOf({"popc", "and", "or"})
                                                           : decoder.takeOneOf({"sync", "arrive"}));
    std::vector<Operand> operands(4);
    const std::size_t first = reduces ? 1 : 0;
    const bool hasCount = decoder.operandCount() > (reduces ? 3 : 1);
    operands[1] = decoder.source(decoder.operand(first), b32Type);
    operands[2] = hasCount ? decoder.source(decoder.operand(first + 1), b32Type) : decoder.constant(0, b32Type);
    if (reduces) {
        decoder.takeType();
        operands[0] =
            decoder.destination(decoder.operand(0), action == BarrierAction::CountTrue ? b32Type : predicateType);
        operands[3] = decoder.source(decoder.operand(hasCount ? 3 : 2), predicateType);
    }
    decoder.emit(plain(arriveAtBarrier), std::move(operands), static_cast<std::uint32_t>(action)).target =
        isAligned ? 1 : 0;
}

void decodeFence(Decoder& decoder) {
    const Ordering ordering = takeOrdering(decoder, Ordering::Strong | Ordering::Releases | Ordering::Acquires);
    if (decoder.acceptOneOf({"proxy", "mbarrier_init"})) { // The simulator reaches memory in one way only.
        if (decoder.acceptOneOf({"async", "async::generic"}) && !decoder.accept("global"))
            emitSyncEvent(decoder, SyncEvent::ProxyFence);
        return decoder.acceptAll();
    }
    decoder.acceptOneOf({"sync_restrict::shared::cta", "sync_restrict::shared::cluster"});
    decoder.emit(plain(fence), {}, static_cast<std::uint32_t>(ordering));
}

} // namespace

Opcodes barrierOpcodes() {
    using enum Domain;
    return {{"bar", Any, decodeBarrier},
            {"barrier", Any, decodeBarrier},
            {"membar", Any, decodeFence},
            {"fence", Any, decodeFence},
            {"mbarrier", Any, decodeMemoryBarrier}};
}

} // namespace kp::sim

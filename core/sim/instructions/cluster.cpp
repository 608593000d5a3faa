#include "core/sim/instructions/cluster.h"

#include "core/sim/decode/function_builder.h"
#include "core/sim/exec/placement.h"
#include "core/sim/instructions/opcodes.h"

namespace kp::sim {
namespace {

/// The step's `mode` is the kind, and its `target` the number of groups that a wait leaves.
void announceSync(Warp& warp, const Instruction& step) {
    warp.block->announce(&Observer::onSync, warp, step,
                         SyncEvent{static_cast<SyncEvent::Kind>(step.mode), warp.active, nullptr, step.target});
}

void arriveInCluster(Warp& warp, const Instruction& /*step*/) {
    warp.block->cluster().arrive(warp);
}

void waitForCluster(Warp& warp, const Instruction& /*step*/) {
    warp.block->cluster().wait(warp);
}

/// Operands: the result, a shared or a generic address, and the rank.
template <typename T>
void mapToRank(Warp& warp, const Instruction& step) {
    Block& block = *warp.block;
    const std::size_t size = block.cluster().size();
    const Lanes<std::uint32_t>& ranks = warp.registers.read<std::uint32_t>(step.operands[2]);
    Lanes<T> mapped = warp.registers.read<T>(step.operands[1]);
    forEachLane(warp.active, [&](unsigned lane) {
        if (const std::uint32_t former = addresses::rankOfShared(mapped[lane]); former < size)
            mapped[lane] -= addresses::windowOfRank(former);
        // Kernels map ranks that they then do not use, so one outside the cluster fails only at an access.
        if (ranks[lane] != block.rank())
            mapped[lane] += addresses::windowOfRank(std::min(ranks[lane], addresses::mostRanks));
    });
    warp.registers.write(step.operands[0], warp.active, mapped);
}

void findRank(Warp& warp, const Instruction& step) {
    Lanes<std::uint32_t> ranks = warp.registers.read<std::uint32_t>(step.operands[1]);
    for (std::uint32_t& rank : ranks) {
        rank = addresses::rankOfShared(rank);
        rank = rank <= addresses::mostRanks ? rank : warp.block->rank();
    }
    warp.registers.write(step.operands[0], warp.active, ranks);
}

void decodeMapping(Decoder& decoder) {
    noteAsyncWork(decoder);
    decoder.accept("shared::cluster");
    const ptx::Type type = decoder.takeType();
    decoder.emitOperation(plain(type.bits == 64 ? mapToRank<std::uint64_t> : mapToRank<std::uint32_t>),
                          {type, type, b32Type});
}

void decodeRankQuery(Decoder& decoder) {
    decoder.accept("shared::cluster");
    decoder.takeType();
    decoder.emitOperation(plain(findRank), {b32Type, b32Type});
}

} // namespace

/// A relaxed arrival counts as a release, in the kernel's favour.
void decodeClusterBarrier(Decoder& decoder) {
    decoder.acceptOneOf({"release", "relaxed", "acquire"});
    decoder.accept("aligned");
    if (decoder.takeOneOf({"arrive", "wait"}) == 0) {
        emitSyncEvent(decoder, SyncEvent::ClusterArrival);
        decoder.emit(plain(arriveInCluster), {});
    } else {
        decoder.emit(plain(waitForCluster), {});
        emitSyncEvent(decoder, SyncEvent::ClusterPass);
    }
}

void emitSyncEvent(Decoder& decoder, SyncEvent::Kind kind, std::uint32_t groupsLeft) {
    decoder.emit(plain(announceSync), {}, kind).target = groupsLeft;
}

void noteAsyncWork(Decoder& decoder) {
    decoder.function().program().program().hasAsyncWork = true;
}

Opcodes clusterOpcodes() {
    return {{"mapa", Domain::Any, decodeMapping}, {"getctarank", Domain::Any, decodeRankQuery}};
}

} // namespace kp::sim

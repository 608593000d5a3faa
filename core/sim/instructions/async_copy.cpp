#include "core/sim/decode/function_builder.h"
#include "core/sim/exec/lanewise.h"
#include "core/sim/exec/placement.h"
#include "core/sim/instructions/bulk_copy.h"
#include "core/sim/instructions/mbarrier.h"
#include "core/sim/instructions/opcodes.h"
#include "core/sim/instructions/qualifiers.h"

namespace kp::sim {
namespace {

using U32 = std::uint32_t;
using U64 = std::uint64_t;

U32 bytesUnless(bool isIgnored, Mode bytes) {
    return isIgnored ? 0 : bytes.bits;
}

/// A lane that takes fewer bytes than the copy's width may end anywhere, so it is read byte by byte.
void readPart(Warp& warp, const Instruction& step, unsigned lane, U64 address, std::span<std::uint8_t> part) {
    Lanes<U64> addresses{};
    LaneData data;
    for (std::uint8_t& byte : part) {
        addresses[lane] = address++;
        loadLanes(warp, step, {ptx::Space::Global, laneBit(lane), 1}, addresses, data);
        byte = data[lane];
    }
}

/// The step's `address` is the target and its `mode` the width. Operands: the source's base, its displacement, and
/// the number of bytes to take; the rest is zero.
void startCopy(Warp& warp, const Instruction& step) {
    const unsigned bytes = step.mode;
    const auto displacement = static_cast<std::int64_t>(warp.registers.read<U64>(step.operands[1])[0]);
    const Lanes<U64> sources = computeAddresses(warp, {ptx::Space::Global, step.operands[0], displacement});
    const Lanes<U32>& taken = warp.registers.read<U32>(step.operands[2]);
    const LaneMask whole = warp.active & lanesWhere([&](unsigned lane) { return taken[lane] >= bytes; });
    LaneData data{};
    loadLanes(warp, step, {ptx::Space::Global, whole, bytes}, sources, data);
    forEachLane(warp.active & ~whole, [&](unsigned lane) {
        readPart(warp, step, lane, sources[lane], std::span(data).subspan(std::size_t{lane} * bytes, taken[lane]));
    });
    warp.block->copies(warp).start(warp, step, {ptx::Space::Shared, warp.active, bytes}, addressesOf(warp, step), data);
}

void commitGroup(Warp& warp, const Instruction& /*step*/) {
    warp.block->copies(warp).commitGroup(warp.active);
}

void waitForGroups(Warp& warp, const Instruction& step) {
    warp.block->copies(warp).waitForGroups(warp, step.mode);
}

void waitForAll(Warp& warp, const Instruction& /*step*/) {
    warp.block->copies(warp).waitForAll(warp);
}

/// The fourth operand is a number of bytes, or a predicate that says to take none.
Operand bytesToTake(Decoder& decoder, U32 bytes, std::size_t operands) {
    if (operands < 4)
        return decoder.constant(bytes, b32Type);
    const auto symbol = decoder.function().lookUp(decoder.operand(3).name);
    const auto* const held = symbol ? std::get_if<RegisterSymbol>(&*symbol) : nullptr;
    if (held == nullptr || held->type != predicateType)
        return decoder.source(decoder.operand(3), b32Type);
    const Operand taken = decoder.temporary(b32Type);
    decoder.emit(lanewiseScalar<bytesUnless>, {taken, decoder.source(decoder.operand(3), predicateType)}, bytes);
    return taken;
}

void decodeCopy(Decoder& decoder) {
    const bool hasPolicy = skipCacheHints(decoder);
    const U32 bytes = decoder.integer(2);
    if (takeSpace(decoder) != ptx::Space::Shared || takeSpace(decoder) != ptx::Space::Global ||
        (bytes != 4 && bytes != 8 && bytes != 16))
        Decoder::refuse();
    const Address target = decoder.address(decoder.operand(0), ptx::Space::Shared);
    const Address source = decoder.address(decoder.operand(1), ptx::Space::Global);
    const Operand displacement = decoder.constant(static_cast<U64>(source.displacement), b64Type);
    const Operand taken = bytesToTake(decoder, bytes, decoder.operandCount() - (hasPolicy ? 1 : 0));
    decoder.emit(plain(startCopy), {source.base, displacement, taken}, bytes).address = target;
}

void decodeAsyncCopy(Decoder& decoder) {
    decoder.takeOneOf({"async"});
    if (decoder.accept("bulk")) {
        decodeBulkCopy(decoder);
    } else if (decoder.accept("commit_group")) {
        decoder.emit(plain(commitGroup), {});
    } else if (decoder.accept("wait_group")) {
        decoder.emit(plain(waitForGroups), {}, decoder.integer(0));
    } else if (decoder.accept("wait_all")) {
        decoder.emit(plain(waitForAll), {});
    } else if (decoder.accept("mbarrier")) {
        decoder.emit(plain(waitForAll), {});
        emitArrivalOfCopies(decoder);
    } else {
        decodeCopy(decoder);
    }
}

} // namespace

Opcodes asyncCopyOpcodes() {
    return {{"cp", Domain::Any, decodeAsyncCopy}};
}

} // namespace kp::sim

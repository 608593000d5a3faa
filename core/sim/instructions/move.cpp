#include "core/sim/instructions/move.h"

#include "core/sim/decode/function_builder.h"
#include "core/sim/exec/lanewise.h"
#include "core/sim/exec/placement.h"
#include "core/sim/instructions/opcodes.h"
#include "core/sim/instructions/qualifiers.h"

namespace kp::sim {
namespace {

using U32 = std::uint32_t;
using U64 = std::uint64_t;

template <typename T>
T same(T value) {
    return value;
}

void movePredicate(Warp& warp, const Instruction& step) {
    warp.registers.setPredicate(step.operands[0], warp.active, warp.registers.predicate(step.operands[1]));
}

/// The mode is the position of the part's lowest bit.
template <typename Part, typename Whole>
Part partOf(Whole whole, Mode position) {
    return static_cast<Part>(whole >> position.bits);
}

template <typename Part, typename Whole>
Whole withPart(Whole whole, Part part, Mode position) {
    const auto mask = static_cast<Whole>(Whole{std::numeric_limits<Part>::max()} << position.bits);
    return (whole & ~mask) | Whole{part} << position.bits;
}

template <typename Whole, typename Half>
Whole joined(Half low, Half high) {
    return Whole{low} | Whole{high} << (8 * sizeof(Half));
}

/// A null pointer stays one in every space.
U64 toGeneric(U64 address, U64 window) {
    return address == 0 ? 0 : window + static_cast<U32>(address);
}

U64 sharedOfGeneric(U64 address) {
    return static_cast<U32>(address);
}

/// An address without a tag gets that of the array which it is in, so that pointers to one place are equal.
void convertSharedToGeneric(Warp& warp, const Instruction& step) {
    const Lanes<U64>& offsets = warp.registers.read<U64>(step.operands[1]);
    const Lanes<U64>& tags = warp.registers.read<U64>(step.operands[2]);
    Lanes<U64> pointers;
    for (unsigned lane = 0; lane < warpLanes; ++lane)
        pointers[lane] = offsets[lane] == 0 ? 0 : addresses::genericOfShared(offsets[lane], tags[lane]);
    forEachLane(warp.active & lanesWhere([&](unsigned lane) { return tags[lane] == 0; }), [&](unsigned lane) {
        if (const Region* array = windowAt(warp, ptx::Space::Shared, pointers[lane]).region;
            offsets[lane] != 0 && array != nullptr)
            pointers[lane] += addresses::tagOfSharedArray(array->index);
    });
    warp.registers.write(step.operands[0], warp.active, pointers);
}

U64 fromGeneric(U64 address, U64 window) {
    return address == 0 ? 0 : address - window;
}

Routine extraction(ptx::Type part, bool isFromWide) {
    if (isFromWide)
        return lanewise<partOf<U32, U64>>;
    const bool isSigned = part.kind == ptx::TypeKind::Signed;
    if (part.bits == 8)
        return isSigned ? lanewise<partOf<std::int8_t, U32>> : lanewise<partOf<std::uint8_t, U32>>;
    if (part.bits == 16)
        return isSigned ? lanewise<partOf<std::int16_t, U32>> : lanewise<partOf<std::uint16_t, U32>>;
    return lanewise<same<U32>>;
}

ptx::Type typeOfParts(ptx::Type whole, std::size_t parts) {
    if ((parts != 2 && parts != 4) || whole.bits / parts < 8)
        Decoder::refuse();
    return {ptx::TypeKind::Bits, static_cast<unsigned>(whole.bits / parts)};
}

Operand emitJoin(Decoder& decoder, std::span<const ptx::Operand> parts, ptx::Type whole,
                 std::optional<Operand> result) {
    const ptx::Type half = typeOfParts(whole, 2);
    const auto halfAt = [&](std::size_t index) {
        return parts.size() == 2 ? decoder.source(parts[index], half)
                                 : emitJoin(decoder, parts.subspan(2 * index, 2), half, std::nullopt);
    };
    const Operand low = halfAt(0);
    const Operand high = halfAt(1);
    const Operand target = result ? *result : decoder.temporary(whole);
    const std::array routines{lanewise<joined<U32, std::uint8_t>>, lanewise<joined<U32, std::uint16_t>>,
                              lanewise<joined<U64, U32>>};
    decoder.emit(routines.at(std::countr_zero(half.bytes())), {target, low, high});
    return target;
}

void emitSplit(Decoder& decoder, std::span<const ptx::Operand> parts, ptx::Type whole) {
    const ptx::Type part = typeOfParts(whole, parts.size());
    const Operand value = decoder.source(decoder.operand(1), whole);
    for (U32 index = 0; index < parts.size(); ++index)
        decoder.emit(extraction(part, value.isWide), {decoder.destination(parts[index], part), value},
                     index * part.bits);
}

void decodeMove(Decoder& decoder) {
    const ptx::Type type = decoder.takeType();
    if (type.bits == 128) {
        for (const std::size_t half : {0, 1})
            decoder.emit(lanewise<same<U64>>, {decoder.destination(decoder.halves(0).at(half), b64Type),
                                               decoder.source(decoder.halves(1).at(half), b64Type)});
        return;
    }
    if (decoder.elements(0).size() > 1)
        return emitSplit(decoder, decoder.elements(0), type);
    if (const auto parts = decoder.elements(1); parts.size() > 1) {
        typeOfParts(type, parts.size());
        emitJoin(decoder, parts, type, decoder.destination(decoder.operand(0), type));
    } else if (type.kind == ptx::TypeKind::Predicate) {
        decoder.emitOperation(computing(plain(movePredicate)), {type, type});
    } else {
        decoder.emitOperation(type.bits > 32 ? lanewise<same<U64>> : lanewise<same<U32>>, {type, type});
    }
}

void decodeAddressConversion(Decoder& decoder) {
    const bool isFromGeneric = decoder.accept("to");
    const ptx::Space space = takeSpace(decoder);
    if (decoder.takeType().bits != 64)
        Decoder::refuse();
    const Operand result = decoder.destination(decoder.operand(0), b64Type);
    const Operand address = decoder.source(decoder.operand(1), b64Type);
    if (space == ptx::Space::Local)
        decoder.emit(isFromGeneric ? lanewise<fromGeneric> : lanewise<toGeneric>,
                     {result, address, decoder.constant(addresses::localWindow, b64Type)});
    else if (space != ptx::Space::Shared)
        decoder.emit(lanewise<same<U64>>, {result, address});
    else if (isFromGeneric)
        decoder.emit(lanewise<sharedOfGeneric>, {result, address});
    else
        decoder.emit(vectorised<convertSharedToGeneric>,
                     {result, address, decoder.function().sharedTagOf(decoder.operand(1).name)});
}

/// The step's `address` gives the space, and its `mode` whether that includes the other blocks of the cluster.
void testSpace(Warp& warp, const Instruction& step) {
    const Lanes<U64>& pointers = warp.registers.read<U64>(step.operands[1]);
    const LaneMask lanes = lanesWhere([&](unsigned lane) {
        const Region* const region = windowAt(warp, ptx::Space::Generic, pointers[lane]).region;
        const ptx::Space space = region != nullptr ? region->space : ptx::Space::Global;
        const bool isParameter = space == ptx::Space::Constant && region->index == ParameterRegion;
        const bool isRemote = space == ptx::Space::Shared && region->owner != warp.block;
        return (isParameter ? ptx::Space::Parameter : space) == step.address.space && (!isRemote || step.mode != 0);
    });
    warp.registers.setPredicate(step.operands[0], warp.active, lanes);
}

void decodeSpaceTest(Decoder& decoder) {
    const bool isOfCluster = decoder.accept("shared::cluster");
    const ptx::Space space = isOfCluster ? ptx::Space::Shared : takeSpace(decoder);
    decoder.emitOperation(plain(testSpace), {predicateType, b64Type}, isOfCluster ? 1 : 0).address.space = space;
}

U32 wordAt(const ParameterSlots& slots, U64 offset, ptx::Type type) {
    if (type.bits < 8 || type.bits > 64 || offset % type.bytes() != 0 || offset >= U64{slots.words} * 4 ||
        offset + type.bytes() > U64{slots.words} * 4)
        Decoder::refuse();
    return static_cast<U32>(offset / 4);
}

} // namespace

void emitParameterRead(Decoder& decoder, const ParameterSlots& slots, U64 offset, const ptx::Operand& result,
                       ptx::Type type) {
    const U32 word = wordAt(slots, offset, type);
    const Operand target = decoder.destination(result, type);
    if (type.bits == 64)
        decoder.emit(lanewise<joined<U64, U32>>, {target, slots.word(word), slots.word(word + 1)});
    else
        decoder.emit(extraction(type, false), {target, slots.word(word)}, offset % 4 * 8);
}

void emitParameterWrite(Decoder& decoder, const ParameterSlots& slots, U64 offset, const ptx::Operand& value,
                        ptx::Type type) {
    const U32 word = wordAt(slots, offset, type);
    const Operand source = decoder.source(value, type);
    if (type.bits < 32) {
        const Routine insert =
            type.bits == 8 ? lanewise<withPart<std::uint8_t, U32>> : lanewise<withPart<std::uint16_t, U32>>;
        decoder.emit(insert, {slots.word(word), slots.word(word), source}, offset % 4 * 8);
        return;
    }
    for (U32 part = 0; part < type.bits / 32; ++part)
        decoder.emit(extraction(b32Type, source.isWide), {slots.word(word + part), source}, 32 * part);
}

Opcodes moveOpcodes() {
    return {{"mov", Domain::Any, decodeMove},
            {"cvta", Domain::Any, decodeAddressConversion},
            {"isspacep", Domain::Any, decodeSpaceTest}};
}

} // namespace kp::sim

#include "core/sim/instructions/families.h"
#include "core/sim/numerics/bit_fields.h"

#include <functional>

namespace kp::sim {
namespace {

using std::int32_t;
using std::uint32_t;

template <typename Logic, typename T>
T combine(T a, T b) {
    return Logic()(a, b);
}

template <typename Logic>
void combinePredicates(Warp& warp, const Instruction& step) {
    Registers& registers = warp.registers;
    registers.setPredicate(step.operands[0], warp.active,
                           Logic()(registers.predicate(step.operands[1]), registers.predicate(step.operands[2])));
}

void invertPredicate(Warp& warp, const Instruction& step) {
    warp.registers.setPredicate(step.operands[0], warp.active, ~warp.registers.predicate(step.operands[1]));
}

template <typename T>
T invert(T a) {
    return ~a;
}

template <typename T>
Word<T> isZero(T a) {
    return a == 0 ? 1 : 0;
}

template <typename Logic>
bool combineWithTest(uint32_t value, bool other) {
    return Logic()(value != 0, other);
}

template <typename T>
uint32_t countOnes(T a) {
    return static_cast<uint32_t>(std::popcount(a));
}

template <typename T>
uint32_t countLeadingZeros(T a) {
    return static_cast<uint32_t>(std::countl_zero(a));
}

/// For each of prmt's modes, the general selectors that the low two bits of c stand for.
constexpr std::array<std::array<std::uint16_t, 4>, 6> permutations{{
    {0x3210, 0x4321, 0x5432, 0x6543},
    {0x5670, 0x6701, 0x7012, 0x0123},
    {0x0000, 0x1111, 0x2222, 0x3333},
    {0x3210, 0x3211, 0x3222, 0x3333},
    {0x0000, 0x1110, 0x2210, 0x3210},
    {0x1010, 0x3232, 0x1010, 0x3232},
}};

uint32_t permuteInMode(uint32_t a, uint32_t b, uint32_t c, Mode mode) {
    return permuteBytes(a, b, permutations[mode.bits][c % 4]);
}

template <typename Logic>
void decodeLogic(Decoder& decoder) {
    const ptx::Type type = decoder.takeType();
    const Routine routine = type == predicateType
                                ? computing(plain(combinePredicates<Logic>))
                                : forSlotOf(type, []<typename T>(T) { return lanewise<combine<Logic, T>>; });
    decoder.emitOperation(routine, {type, type, type});
}

void decodeNot(Decoder& decoder) {
    const ptx::Type type = decoder.takeType();
    const Routine routine = type == predicateType ? computing(plain(invertPredicate))
                                                  : forSlotOf(type, []<typename T>(T) { return lanewise<invert<T>>; });
    decoder.emitOperation(routine, {type, type});
}

void decodeLogicalNot(Decoder& decoder) {
    const ptx::Type type = decoder.takeType();
    decoder.emitOperation(
        forIntegerType(type, []<typename T>(T) { return lanewiseScalar<isZero<std::make_unsigned_t<T>>>; }),
        {type, type});
}

void decodeLookUp(Decoder& decoder) {
    decoder.takeOneOf({"b32"});
    const std::optional<unsigned> logic = decoder.acceptOneOf({"and", "or"});
    if (!logic) {
        decoder.emitOperation(lanewise<lookUpBits>, {b32Type, b32Type, b32Type, b32Type, b32Type});
        return;
    }
    const ptx::Operand& results = decoder.operand(0);
    refuseUnless(decoder.operandCount() == 6 && results.kind == ptx::Operand::Kind::Pair && results.parts.size() == 2);
    const Operand value = decoder.destination(results.parts[0], b32Type);
    std::vector<Operand> operands{value};
    for (std::size_t index = 1; index <= 4; ++index)
        operands.push_back(decoder.source(decoder.operand(index), b32Type));
    decoder.emit(lanewise<lookUpBits>, std::move(operands));
    decoder.emit(*logic == 0 ? lanewiseScalar<combineWithTest<std::logical_and<>>>
                             : lanewiseScalar<combineWithTest<std::logical_or<>>>,
                 {decoder.destination(results.parts[1], predicateType), value,
                  decoder.source(decoder.operand(5), predicateType)});
}

void decodeShiftLeft(Decoder& decoder) {
    const ptx::Type type = takeIntegerType(decoder);
    decoder.emitOperation(forSlotOf(type, []<typename T>(T) { return lanewise<shiftLeft<T>>; }), {type, type, b32Type});
}

void decodeShiftRight(Decoder& decoder) {
    const ptx::Type type = decoder.takeType();
    decoder.emitOperation(forIntegerType(type, []<typename T>(T) { return lanewise<shiftRight<T>>; }),
                          {type, type, b32Type});
}

bool takeWraps(Decoder& decoder) {
    return decoder.takeOneOf({"clamp", "wrap"}) == 1;
}

void decodeFunnelShift(Decoder& decoder) {
    decoder.takeOneOf({"b32"});
    const bool wraps = takeWraps(decoder);
    const Routine left = wraps ? lanewise<funnelShift<true, true>> : lanewise<funnelShift<true, false>>;
    const Routine right = wraps ? lanewise<funnelShift<false, true>> : lanewise<funnelShift<false, false>>;
    decoder.emitOperation(decoder.takeOneOf({"l", "r"}) == 0 ? left : right, {b32Type, b32Type, b32Type, b32Type});
}

/// Of 32 or 64 bits.
ptx::Type takeWordType(Decoder& decoder) {
    const ptx::Type type = takeIntegerType(decoder);
    refuseUnless(type.bits >= 32);
    return type;
}

template <typename Choose>
Routine forWordType(ptx::Type type, const Choose& choose) {
    return forSlotOf(type,
                     [&]<typename T>(T) { return isSigned(type) ? choose(std::make_signed_t<T>()) : choose(T()); });
}

void decodeCountOnes(Decoder& decoder) {
    const ptx::Type type = takeWordType(decoder);
    decoder.emitOperation(forSlotOf(type, []<typename T>(T) { return lanewise<countOnes<T>>; }), {b32Type, type});
}

void decodeCountLeadingZeros(Decoder& decoder) {
    const ptx::Type type = takeWordType(decoder);
    decoder.emitOperation(forSlotOf(type, []<typename T>(T) { return lanewiseScalar<countLeadingZeros<T>>; }),
                          {b32Type, type});
}

void decodeFindHighest(Decoder& decoder) {
    const ptx::Type type = takeWordType(decoder);
    const bool givesShift = decoder.accept("shiftamt");
    const Routine routine = forWordType(type, [&]<typename T>(T) {
        return givesShift ? lanewiseScalar<findHighestBit<T, true>> : lanewiseScalar<findHighestBit<T, false>>;
    });
    decoder.emitOperation(routine, {b32Type, type});
}

void decodeFindNth(Decoder& decoder) {
    decoder.takeOneOf({"b32"});
    decoder.emitOperation(lanewiseScalar<findNthBit>, {b32Type, b32Type, b32Type, b32Type});
}

void decodeReverse(Decoder& decoder) {
    const ptx::Type type = takeWordType(decoder);
    decoder.emitOperation(forSlotOf(type, []<typename T>(T) { return lanewiseScalar<reverseBits<T>>; }), {type, type});
}

void decodeExtract(Decoder& decoder) {
    const ptx::Type type = takeWordType(decoder);
    decoder.emitOperation(forWordType(type, []<typename T>(T) { return lanewise<extractField<T>>; }),
                          {type, type, b32Type, b32Type});
}

void decodeInsert(Decoder& decoder) {
    const ptx::Type type = takeWordType(decoder);
    decoder.emitOperation(forSlotOf(type, []<typename T>(T) { return lanewise<insertField<T>>; }),
                          {type, type, type, b32Type, b32Type});
}

void decodeMask(Decoder& decoder) {
    decoder.takeOneOf({"b32"});
    decoder.emitOperation(takeWraps(decoder) ? lanewiseScalar<fieldMask<true>> : lanewiseScalar<fieldMask<false>>,
                          {b32Type, b32Type, b32Type});
}

void decodeExtend(Decoder& decoder) {
    const bool wraps = takeWraps(decoder);
    const auto routineFor = [&]<typename T>(T) {
        return wraps ? lanewiseScalar<extendField<T, true>> : lanewiseScalar<extendField<T, false>>;
    };
    decoder.emitOperation(takeWordSignedness(decoder) ? routineFor(int32_t()) : routineFor(uint32_t()),
                          {b32Type, b32Type, b32Type});
}

void decodePermute(Decoder& decoder) {
    decoder.takeOneOf({"b32"});
    const std::optional<unsigned> mode = decoder.acceptOneOf({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"});
    decoder.emitOperation(mode ? lanewiseScalar<permuteInMode> : lanewise<permuteBytes>,
                          {b32Type, b32Type, b32Type, b32Type}, mode.value_or(0));
}

} // namespace

Opcodes bitOpcodes() {
    return {
        {"and", Domain::Integer, decodeLogic<std::bit_and<>>},
        {"or", Domain::Integer, decodeLogic<std::bit_or<>>},
        {"xor", Domain::Integer, decodeLogic<std::bit_xor<>>},
        {"not", Domain::Integer, decodeNot},
        {"cnot", Domain::Integer, decodeLogicalNot},
        {"lop3", Domain::Integer, decodeLookUp},
        {"shl", Domain::Integer, decodeShiftLeft},
        {"shr", Domain::Integer, decodeShiftRight},
        {"shf", Domain::Integer, decodeFunnelShift},
        {"popc", Domain::Integer, decodeCountOnes},
        {"clz", Domain::Integer, decodeCountLeadingZeros},
        {"bfind", Domain::Integer, decodeFindHighest},
        {"fns", Domain::Integer, decodeFindNth},
        {"brev", Domain::Integer, decodeReverse},
        {"bfe", Domain::Integer, decodeExtract},
        {"bfi", Domain::Integer, decodeInsert},
        {"bmsk", Domain::Integer, decodeMask},
        {"szext", Domain::Integer, decodeExtend},
        {"prmt", Domain::Integer, decodePermute},
    };
}

} // namespace kp::sim

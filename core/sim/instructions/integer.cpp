#include "core/sim/decode/function_builder.h"
#include "core/sim/exec/block.h"
#include "core/sim/instructions/families.h"

namespace kp::sim {
namespace {

using std::int32_t;
using std::int64_t;
using std::uint32_t;
using std::uint64_t;

template <typename T>
T add(T a, T b) {
    return a + b;
}

template <typename T>
T subtract(T a, T b) {
    return a - b;
}

template <typename T>
T negate(T a) {
    return 0 - a;
}

template <typename T>
T multiply(T a, T b) {
    return a * b;
}

template <typename T>
T multiplyAdd(T a, T b, T c) {
    return a * b + c;
}

template <typename T>
Word<Doubled<T>> wideMultiplyAdd(T a, T b, Word<Doubled<T>> c) {
    return static_cast<Word<Doubled<T>>>(wideProduct(a, b)) + c;
}

template <int Sign>
uint32_t addSaturating(int32_t a, int32_t b) {
    return static_cast<uint32_t>(saturate(a + Sign * int64_t{b}, 32, true));
}

uint32_t addHalves(uint32_t a, uint32_t b) {
    return ((a + b) & 0xFFFFU) | ((a & 0xFFFF0000U) + (b & 0xFFFF0000U));
}

template <typename T, bool IsMaximum>
T choose(T a, T b) {
    return IsMaximum ? std::max(a, b) : std::min(a, b);
}

template <typename T, bool IsMaximum>
uint32_t chooseHalves(uint32_t a, uint32_t b) {
    const auto half = [&](unsigned shift) {
        const T chosen = choose<T, IsMaximum>(static_cast<T>(a >> shift), static_cast<T>(b >> shift));
        return (static_cast<uint32_t>(chosen) & 0xFFFFU) << shift;
    };
    return half(0) | half(16);
}

template <typename T>
Word<T> addDistance(T a, T b, Word<T> c) {
    return c + static_cast<Word<T>>(std::max(a, b)) - static_cast<Word<T>>(std::min(a, b));
}

struct Product24 {
    bool isHigh;
    bool isSigned;
};

uint32_t multiply24(uint32_t a, uint32_t b, Mode mode) {
    const auto form = unpackMode<Product24>(mode.bits);
    const int64_t product = extend(a, 24, form.isSigned) * extend(b, 24, form.isSigned);
    return static_cast<uint32_t>(form.isHigh ? product >> 16 : product);
}

struct DotProduct {
    std::uint8_t firstByte; ///< Of b.
    bool isASigned;
    bool isBSigned;
};

template <unsigned Terms>
uint32_t addDotProduct(uint32_t a, uint32_t b, uint32_t c, Mode mode) {
    const auto form = unpackMode<DotProduct>(mode.bits);
    constexpr unsigned width = 32 / Terms;
    for (unsigned term = 0; term < Terms; ++term) {
        c += static_cast<uint32_t>(extend(a >> (width * term), width, form.isASigned) *
                                   extend(b >> (8 * (form.firstByte + term)), 8, form.isBSigned));
    }
    return c;
}

struct CarryUse {
    bool subtracts;
    bool reads;
    bool writes;
};

/// As in the hardware, a subtraction adds the complement, so its flag is set when nothing was borrowed.
template <typename T>
void addWithCarry(Warp& warp, const Instruction& step) {
    const auto use = unpackMode<CarryUse>(step.mode);
    const Lanes<T>& a = warp.registers.read<T>(step.operands[1]);
    const Lanes<T>& b = warp.registers.read<T>(step.operands[2]);
    Lanes<T> sums;
    LaneMask carries = 0;
    for (unsigned lane = 0; lane < warpLanes; ++lane) {
        const bool carryIn = use.reads ? hasLane(warp.carry, lane) : use.subtracts;
        const Doubled<T> sum = Doubled<T>{a[lane]} + (use.subtracts ? ~b[lane] : b[lane]) + carryIn;
        sums[lane] = static_cast<T>(sum);
        carries |= static_cast<LaneMask>(sum >> bitsOf<T>) << lane;
    }
    warp.registers.write(step.operands[0], warp.active, sums);
    if (use.writes)
        warp.carry = (warp.carry & ~warp.active) | (carries & warp.active);
}

enum class Carry { Ignored, Read };

/// Emits the addition or subtraction that ends an instruction, with its .cc or .sat.
void emitSum(Decoder& decoder, ptx::Type type, std::vector<Operand> operands, bool subtracts, Carry carry) {
    const CarryUse use{subtracts, carry == Carry::Read, decoder.accept("cc")};
    Routine routine;
    if (use.reads || use.writes) {
        refuseUnless(isPlainInteger(type) && type.bits >= 32);
        routine = forSlotOf(type, []<typename T>(T) { return plain(addWithCarry<T>); });
    } else if (decoder.accept("sat")) {
        refuseUnless(type == ptx::Type{ptx::TypeKind::Signed, 32});
        routine = subtracts ? lanewiseScalar<addSaturating<-1>> : lanewiseScalar<addSaturating<1>>;
    } else if (type.packed == 2 && type.bits == 32 && !subtracts) {
        routine = lanewise<addHalves>;
    } else {
        refuseUnless(isPlainInteger(type));
        routine = forSlotOf(type, [&]<typename T>(T) { return subtracts ? lanewise<subtract<T>> : lanewise<add<T>>; });
    }
    decoder.emit(routine, std::move(operands), packMode(use));
}

template <bool Subtracts, Carry CarryIn>
void decodeSum(Decoder& decoder) {
    const ptx::Type type = decoder.takeType();
    emitSum(decoder, type, uniformOperands(decoder, type, 3), Subtracts, CarryIn);
}

Routine productRoutine(ptx::Type type, bool isHigh) {
    if (isHigh)
        return forIntegerType(type, []<typename T>(T) { return lanewise<highProduct<T>>; });
    return forSlotOf(type, []<typename T>(T) { return lanewise<multiply<T>>; });
}

void emitWideProduct(Decoder& decoder, ptx::Type type, bool adds) {
    const Routine routine = forIntegerType(type, [&]<typename T>(T) -> Routine {
        if constexpr (sizeof(T) == 8)
            Decoder::refuse();
        else
            return adds ? lanewise<wideMultiplyAdd<T>> : lanewise<wideProduct<T>>;
    });
    const ptx::Type wide{type.kind, type.bits * 2};
    if (adds)
        decoder.emitOperation(routine, {wide, type, type, wide});
    else
        decoder.emitOperation(routine, {wide, type, type});
}

bool takeIsHigh(Decoder& decoder) {
    return decoder.takeOneOf({"lo", "hi"}) == 1;
}

void decodeMultiply(Decoder& decoder) {
    const ptx::Type type = takeIntegerType(decoder);
    if (decoder.accept("wide"))
        emitWideProduct(decoder, type, false);
    else
        decoder.emitOperation(productRoutine(type, takeIsHigh(decoder)), {type, type, type});
}

void emitProductThenSum(Decoder& decoder, ptx::Type type, Routine product, std::uint32_t mode, Carry carry) {
    const std::vector<Operand> operands = uniformOperands(decoder, type, 4);
    const Operand term = emitTemporary(decoder, product, type, {operands[1], operands[2]}, mode);
    emitSum(decoder, type, {operands[0], term, operands[3]}, false, carry);
}

template <Carry CarryIn>
void decodeMultiplyAdd(Decoder& decoder) {
    const ptx::Type type = takeIntegerType(decoder);
    if (CarryIn == Carry::Ignored && decoder.accept("wide")) {
        emitWideProduct(decoder, type, true);
        return;
    }
    const bool isHigh = takeIsHigh(decoder);
    const auto& modifiers = decoder.text().modifiers;
    if (isHigh || CarryIn == Carry::Read || std::ranges::find(modifiers, "cc") != modifiers.end()) {
        emitProductThenSum(decoder, type, productRoutine(type, isHigh), 0, CarryIn);
        return;
    }
    decoder.emitOperation(forSlotOf(type, []<typename T>(T) { return lanewise<multiplyAdd<T>>; }),
                          {type, type, type, type});
}

template <bool Adds>
void decodeMultiply24(Decoder& decoder) {
    const ptx::Type type = takeIntegerType(decoder);
    refuseUnless(type.bits == 32);
    const std::uint32_t mode = packMode(Product24{takeIsHigh(decoder), isSigned(type)});
    if (Adds)
        emitProductThenSum(decoder, type, lanewiseScalar<multiply24>, mode, Carry::Ignored);
    else
        decoder.emitOperation(lanewiseScalar<multiply24>, {type, type, type}, mode);
}

void decodeSumOfDistance(Decoder& decoder) {
    const ptx::Type type = decoder.takeType();
    decoder.emitOperation(forIntegerType(type, []<typename T>(T) { return lanewiseScalar<addDistance<T>>; }),
                          {type, type, type, type});
}

/// The operand is the divisor, and the step's `mode` its bits.
void watchDivisor(Warp& warp, const Instruction& step) {
    const Operand& divisor = step.operands[0];
    const LaneMask zeros = warp.active & lanesWhere([&](unsigned lane) {
                               return divisor.isWide
                                          ? warp.registers.read<uint64_t>(divisor)[lane] == 0
                                          : warp.registers.read<uint32_t>(divisor)[lane] << (32 - step.mode) == 0;
                           });
    const Block& block = *warp.block;
    forEachLane(step.isSpeculative ? 0 : zeros, [&](unsigned lane) {
        block.report(block.keyOf(FindingKind::DivisionByZero, warp, step, lane), [&] {
            return block.describeThread(warp, lane) +
                   " divided an integer by zero. A GPU does not stop there, and gives an unspecified value.";
        });
    });
}

template <bool GivesRemainder>
void decodeDivision(Decoder& decoder) {
    const ptx::Type type = decoder.takeType();
    const Routine routine = forIntegerType(type, []<typename T>(T) {
        constexpr auto function = GivesRemainder ? remainderOf<T> : quotient<T>;
        if constexpr (sizeof(T) == 4)
            return lanewise<function>;
        else
            return lanewiseScalar<function>;
    });
    const ptx::Operand& divisor = decoder.operand(2);
    if (decoder.function().program().options().isChecked &&
        (divisor.kind == ptx::Operand::Kind::Name || divisor.bits == 0))
        decoder.emit(plain(watchDivisor), {decoder.source(divisor, type)}, type.bits);
    decoder.emitOperation(routine, {type, type, type});
}

void decodeAbsolute(Decoder& decoder) {
    const ptx::Type type = decoder.takeType();
    refuseUnless(isSigned(type));
    decoder.emitOperation(
        forIntegerType(type, []<typename T>(T) { return lanewise<magnitudeOf<std::make_signed_t<T>>>; }), {type, type});
}

void decodeNegate(Decoder& decoder) {
    const ptx::Type type = takeIntegerType(decoder);
    decoder.emitOperation(forSlotOf(type, []<typename T>(T) { return lanewise<negate<T>>; }), {type, type});
}

template <bool IsMaximum>
Routine choiceRoutine(ptx::Type type) {
    if (type.packed == 2 && type.bits == 32) {
        return isSigned(type) ? lanewise<chooseHalves<std::int16_t, IsMaximum>>
                              : lanewise<chooseHalves<std::uint16_t, IsMaximum>>;
    }
    return forIntegerType(type, []<typename T>(T) { return lanewise<choose<T, IsMaximum>>; });
}

template <bool IsMaximum>
void decodeChoice(Decoder& decoder) {
    const ptx::Type type = decoder.takeType();
    const Routine routine = choiceRoutine<IsMaximum>(type);
    const std::vector<Operand> operands = uniformOperands(decoder, type, 3);
    if (isSigned(type) && decoder.accept("relu")) {
        const Operand chosen = emitTemporary(decoder, routine, type, {operands[1], operands[2]});
        decoder.emit(choiceRoutine<true>(type), {operands[0], chosen, decoder.constant(0, type)});
    } else {
        decoder.emit(routine, operands);
    }
}

template <unsigned Terms>
void decodeDotProduct(Decoder& decoder) {
    const std::uint8_t firstByte = Terms == 2 && takeIsHigh(decoder) ? 2 : 0;
    const DotProduct form{firstByte, takeWordSignedness(decoder), takeWordSignedness(decoder)};
    decoder.emitOperation(lanewiseScalar<addDotProduct<Terms>>, {b32Type, b32Type, b32Type, b32Type}, packMode(form));
}

} // namespace

Opcodes integerOpcodes() {
    Opcodes opcodes = videoOpcodes();
    opcodes.insert(opcodes.end(), {
                                      {"add", Domain::Integer, decodeSum<false, Carry::Ignored>},
                                      {"addc", Domain::Integer, decodeSum<false, Carry::Read>},
                                      {"sub", Domain::Integer, decodeSum<true, Carry::Ignored>},
                                      {"subc", Domain::Integer, decodeSum<true, Carry::Read>},
                                      {"mul", Domain::Integer, decodeMultiply},
                                      {"mad", Domain::Integer, decodeMultiplyAdd<Carry::Ignored>},
                                      {"madc", Domain::Integer, decodeMultiplyAdd<Carry::Read>},
                                      {"mul24", Domain::Integer, decodeMultiply24<false>},
                                      {"mad24", Domain::Integer, decodeMultiply24<true>},
                                      {"sad", Domain::Integer, decodeSumOfDistance},
                                      {"div", Domain::Integer, decodeDivision<false>},
                                      {"rem", Domain::Integer, decodeDivision<true>},
                                      {"abs", Domain::Integer, decodeAbsolute},
                                      {"neg", Domain::Integer, decodeNegate},
                                      {"min", Domain::Integer, decodeChoice<false>},
                                      {"max", Domain::Integer, decodeChoice<true>},
                                      {"dp2a", Domain::Integer, decodeDotProduct<2>},
                                      {"dp4a", Domain::Integer, decodeDotProduct<4>},
                                  });
    return opcodes;
}

} // namespace kp::sim

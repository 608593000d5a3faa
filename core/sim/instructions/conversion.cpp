#include "core/sim/numerics/conversion.h"

#include "core/sim/instructions/floating.h"
#include "core/sim/numerics/halves.h"

namespace kp::sim {
namespace {

using std::int32_t;
using std::uint32_t;
using std::uint64_t;

/// Here and below, a short result is extended to its whole slot, because cvt's destination may be a wider register.
template <typename To, typename From>
To convertAny(From bits, Mode mode) {
    const auto conversion = unpackMode<Conversion>(mode.bits);
    return static_cast<To>(extend(conversion(bits), widthOf(conversion.to), isSignedInteger(conversion.to)));
}

/// The first value goes in the upper part.
uint32_t convertTwo(uint32_t a, uint32_t b, Mode mode) {
    const auto conversion = unpackMode<Conversion>(mode.bits);
    return static_cast<uint32_t>(conversion(a) << widthOf(conversion.to) | conversion(b));
}

uint32_t convertPair(uint32_t pair, Mode mode) {
    return convertTwo(pair >> widthOf(unpackMode<Conversion>(mode.bits).from), pair, mode);
}

template <typename To, typename From>
To cast(From value) {
    return static_cast<To>(value);
}

/// Whole numbers in .rni, .rzi, .rmi and .rpi.
template <Rounding Direction>
float toIntegral(float value) {
    if constexpr (Direction == Rounding::NearestEven)
        return withGpuNan(std::nearbyint(value));
    else if constexpr (Direction == Rounding::TowardZero)
        return withGpuNan(std::trunc(value));
    else if constexpr (Direction == Rounding::Down)
        return withGpuNan(std::floor(value));
    else
        return withGpuNan(std::ceil(value));
}

float widenHalf(uint32_t bits) {
    return withGpuNan(Half::widen(bits));
}

template <typename Format>
uint32_t narrowTwo(float a, float b) {
    return Format::narrow(a) << 16U | Format::narrow(b);
}

Routine integralRoutine(Rounding rounding) {
    constexpr std::array routines{lanewise<toIntegral<Rounding::NearestEven>>,
                                  lanewise<toIntegral<Rounding::TowardZero>>, lanewise<toIntegral<Rounding::Down>>,
                                  lanewise<toIntegral<Rounding::Up>>};
    return routines[static_cast<unsigned>(rounding)];
}

template <typename Choose>
Routine forInteger(NumberType number, const Choose& choose) {
    if (widthOf(number) == 8)
        return isSignedInteger(number) ? choose(std::int8_t()) : choose(std::uint8_t());
    return forIntegerType({isSignedInteger(number) ? ptx::TypeKind::Signed : ptx::TypeKind::Unsigned, widthOf(number)},
                          choose);
}

std::optional<Routine> quickFromInteger(const Conversion& conversion) {
    const NumberType to = conversion.to;
    const bool isNearest = conversion.rounding == Rounding::NearestEven;
    if (conversion.saturates || (isFloat(to) && !(isNearest && (to == NumberType::F32 || to == NumberType::F64))))
        return std::nullopt;
    if (widthOf(to) < 32) {
        if (widthOf(conversion.from) < widthOf(to))
            return conversion.from == NumberType::U8 ? std::optional(lanewise<cast<uint32_t, std::uint8_t>>)
                                                     : std::nullopt;
        return forInteger(to, [&]<typename To>(To) {
            return widthOf(conversion.from) == 64 ? lanewise<cast<To, uint64_t>> : lanewise<cast<To, uint32_t>>;
        });
    }
    return forInteger(conversion.from, [&]<typename From>(From) {
        if (isFloat(to))
            return to == NumberType::F32 ? lanewise<cast<float, From>> : lanewiseScalar<cast<double, From>>;
        return widthOf(to) == 64 ? lanewise<cast<uint64_t, From>> : lanewise<cast<uint32_t, From>>;
    });
}

/// A vectorised routine, where the conversion is a common one.
std::optional<Routine> quickRoutine(const Conversion& conversion) {
    const NumberType to = conversion.to;
    if (!isFloat(conversion.from))
        return quickFromInteger(conversion);
    if (conversion.flushes || conversion.rectifies || conversion.staysFinite)
        return std::nullopt;
    if (conversion.from == NumberType::F32 && to == NumberType::F32 && conversion.saturates != conversion.isIntegral)
        return conversion.saturates ? lanewise<saturated<float>> : integralRoutine(conversion.rounding);
    if (conversion.saturates || conversion.isIntegral || conversion.rounding != Rounding::NearestEven)
        return std::nullopt;
    if (conversion.from == to && widthOf(to) >= 32)
        return to == NumberType::F64 ? lanewise<cast<uint64_t, uint64_t>> : lanewise<cast<uint32_t, uint32_t>>;
    if (conversion.from == NumberType::F32 && to == NumberType::F64)
        return lanewise<cast<double, float>>;
    if (conversion.from == NumberType::F64 && to == NumberType::F32)
        return lanewise<cast<float, double>>;
    if (conversion.from == NumberType::F32 && (to == NumberType::F16 || to == NumberType::BF16))
        return to == NumberType::F16 ? lanewise<Half::narrow> : lanewise<BFloat::narrow>;
    if (to == NumberType::F32 && (conversion.from == NumberType::F16 || conversion.from == NumberType::BF16))
        return conversion.from == NumberType::F16 ? lanewise<widenHalf> : lanewise<BFloat::widen>;
    return std::nullopt;
}

Routine generalRoutine(ptx::Type to, ptx::Type from) {
    return forSlotOf(to, [&]<typename To>(To) {
        return forSlotOf(from, []<typename From>(From) { return lanewiseScalar<convertAny<To, From>>; });
    });
}

/// One of cvt's two types.
struct Side {
    NumberType number;
    bool isPair;

    /// As the decoder needs it, to convert a literal or extend a result.
    ptx::Type type() const {
        const unsigned bits = widthOf(number) * (isPair ? 2 : 1);
        if (isPair || number >= NumberType::TF32)
            return {ptx::TypeKind::Bits, bits};
        if (isFloat(number))
            return {number == NumberType::BF16 ? ptx::TypeKind::BFloat : ptx::TypeKind::Float, bits};
        return {isSignedInteger(number) ? ptx::TypeKind::Signed : ptx::TypeKind::Unsigned, bits};
    }
};

Side takeSide(Decoder& decoder) {
    constexpr std::array pairs{NumberType::F16,  NumberType::BF16, NumberType::E4M3, NumberType::E5M2,
                               NumberType::E2M3, NumberType::E3M2, NumberType::E2M1};
    constexpr unsigned singles = static_cast<unsigned>(NumberType::TF32) + 1;
    const unsigned index =
        decoder.takeOneOf({"u8",  "u16", "u32",  "u64",   "s8",     "s16",    "s32",    "s64",    "f16",    "bf16",
                           "f32", "f64", "tf32", "f16x2", "bf16x2", "e4m3x2", "e5m2x2", "e2m3x2", "e3m2x2", "e2m1x2"});
    return index < singles ? Side{static_cast<NumberType>(index), false} : Side{pairs[index - singles], true};
}

Conversion takeConversion(Decoder& decoder, NumberType to, NumberType from) {
    Conversion conversion{.to = to, .from = from};
    if (const std::optional<unsigned> whole = decoder.acceptOneOf({"rni", "rzi", "rmi", "rpi"})) {
        conversion.rounding = static_cast<Rounding>(*whole);
        conversion.isIntegral = true;
    } else if (to == NumberType::TF32 && decoder.accept("rna")) {
        conversion.rounding = Rounding::NearestAway;
    } else {
        conversion.rounding = acceptRounding(decoder).value_or(Rounding::NearestEven);
    }
    refuseUnless(conversion.isIntegral ? isFloat(from) : isFloat(to) || !isFloat(from));
    conversion.flushes = decoder.accept("ftz");
    conversion.saturates = decoder.accept("sat");
    if (isFloat(from) && isFloat(to)) {
        conversion.rectifies = decoder.accept("relu");
        conversion.staysFinite = decoder.accept("satfinite");
    }
    return conversion;
}

void emitFloatToWord(Decoder& decoder, const Conversion& conversion, ptx::Type type) {
    refuseUnless(decoder.operandCount() == 2);
    Operand value = decoder.source(decoder.operand(1), f32Type);
    if (conversion.rounding != Rounding::TowardZero) {
        value = conversion.flushes ? emitFlushed(decoder, value) : value;
        value = emitTemporary(decoder, integralRoutine(conversion.rounding), f32Type, {value});
    }
    decoder.emit(isSigned(type) ? lanewise<truncatedTo<int32_t>> : lanewise<truncatedTo<uint32_t>>,
                 {decoder.destination(decoder.operand(0), type), value});
}

Routine packingRoutine(const Conversion& conversion) {
    const auto isPlainTo = [&](NumberType to) {
        return packMode(conversion) == packMode(Conversion{.to = to, .from = NumberType::F32});
    };
    if (isPlainTo(NumberType::F16))
        return lanewise<narrowTwo<Half>>;
    return isPlainTo(NumberType::BF16) ? lanewise<narrowTwo<BFloat>> : lanewiseScalar<convertTwo>;
}

struct Packing {
    std::uint8_t width;
    bool isSigned;
};

uint32_t packSaturating(int32_t a, int32_t b, uint32_t c, Mode mode) {
    const auto packing = unpackMode<Packing>(mode.bits);
    uint64_t result = c;
    for (const int32_t value : {a, b})
        result = result << packing.width | (saturate(value, packing.width, packing.isSigned) & lowBits(packing.width));
    return static_cast<uint32_t>(result);
}

void decodePack(Decoder& decoder) {
    decoder.takeOneOf({"sat"});
    const unsigned index = decoder.takeOneOf({"u2", "s2", "u4", "s4", "u8", "s8", "u16", "s16"});
    const Packing packing{static_cast<std::uint8_t>(2U << (index / 2)), index % 2 == 1};
    decoder.takeOneOf({"s32"});
    std::vector<Operand> operands = uniformOperands(decoder, b32Type, decoder.accept("b32") ? 4 : 3);
    operands.resize(4, decoder.constant(0, b32Type));
    decoder.emit(lanewiseScalar<packSaturating>, std::move(operands), packMode(packing));
}

/// The mode has a bit for rounding up, and above it one for staying finite.
uint32_t exponentsOfFloats(float high, float low, Mode mode) {
    const auto exponent = [&](float value) { return exponentOf(value, (mode.bits & 1U) != 0, mode.bits > 1); };
    return exponent(high) << 8U | exponent(low);
}

uint32_t exponentsOfPair(uint32_t pair, Mode mode) {
    return exponentsOfFloats(BFloat::widen(pair >> 16U), BFloat::widen(pair), mode);
}

uint32_t pairOfExponents(uint32_t exponents) {
    const auto brain = [](uint32_t bits) { return BFloat::narrow(static_cast<float>(valueOfExponent(bits & 0xFFU))); };
    return brain(exponents >> 8U) << 16U | brain(exponents);
}

/// To or from the scales of Blackwell's block-scaled products.
void decodeExponents(Decoder& decoder) {
    const unsigned rounding = decoder.takeOneOf({"rz", "rp", "rn"});
    const uint32_t mode = rounding | (decoder.accept("satfinite") ? 2U : 0U);
    if (decoder.takeOneOf({"f32", "bf16x2"}) == 0)
        decoder.emitOperation(lanewiseScalar<exponentsOfFloats>, {b32Type, f32Type, f32Type}, mode);
    else
        decoder.emitOperation(rounding == 2 ? lanewiseScalar<pairOfExponents> : lanewiseScalar<exponentsOfPair>,
                              {b32Type, b32Type}, mode);
}

void decodeConvert(Decoder& decoder) {
    if (decoder.accept("pack")) {
        decodePack(decoder);
        return;
    }
    if (decoder.accept("ue8m0x2"))
        return decodeExponents(decoder);
    const Side to = takeSide(decoder);
    const Side from = takeSide(decoder);
    const Conversion conversion = takeConversion(decoder, to.number, from.number);
    const std::uint32_t mode = packMode(conversion);
    if (from.isPair) {
        refuseUnless(to.isPair);
        decoder.emitOperation(lanewiseScalar<convertPair>, {to.type(), from.type()}, mode);
    } else if (to.isPair) {
        refuseUnless(from.number == NumberType::F32);
        decoder.emitOperation(packingRoutine(conversion), {to.type(), f32Type, f32Type}, mode);
    } else if (from.number == NumberType::F32 && (to.number == NumberType::S32 || to.number == NumberType::U32)) {
        emitFloatToWord(decoder, conversion, to.type());
    } else {
        decoder.emitOperation(quickRoutine(conversion).value_or(generalRoutine(to.type(), from.type())),
                              {to.type(), from.type()}, mode);
    }
}

} // namespace

Opcodes conversionOpcodes() {
    return {{"cvt", Domain::Any, decodeConvert}};
}

} // namespace kp::sim

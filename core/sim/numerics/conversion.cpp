#include "core/sim/numerics/conversion.h"

#include "core/sim/numerics/floats.h"

#include <array>

namespace kp::sim {
namespace {

double roundToIntegral(double value, Rounding rounding) {
    switch (rounding) {
    case Rounding::NearestEven:
        return std::nearbyint(value);
    case Rounding::TowardZero:
        return std::trunc(value);
    case Rounding::Down:
        return std::floor(value);
    case Rounding::Up:
        return std::ceil(value);
    case Rounding::NearestAway:
        break;
    }
    return std::round(value);
}

constexpr unsigned tf32Padding = f32Format.width() - tf32Format.width();

double flushedAsFloat(double value) {
    return withGpuNan(flushed(static_cast<float>(value)));
}

std::uint64_t fromInteger(const Conversion& conversion, std::uint64_t bits) {
    const bool isSigned = isSignedInteger(conversion.from);
    const std::int64_t extended = extend(bits, widthOf(conversion.from), isSigned);
    const Int128 value = isSigned ? Int128{extended} : Int128{static_cast<std::uint64_t>(extended)};
    if (!isFloat(conversion.to)) {
        return conversion.saturates ? saturate(value, widthOf(conversion.to), isSignedInteger(conversion.to))
                                    : static_cast<std::uint64_t>(value);
    }
    const FloatFormat& format = formatOf(conversion.to);
    if (conversion.saturates)
        return value > 0 ? format.one() : 0;
    return encodeInteger(format, value < 0, static_cast<std::uint64_t>(value < 0 ? -value : value),
                         conversion.rounding);
}

std::uint64_t floatToInteger(const Conversion& conversion, double value) {
    const unsigned width = widthOf(conversion.to);
    if (std::isnan(value))
        return conversion.from == NumberType::F64 || width == 64 ? std::uint64_t{1} << (width - 1) : 0;
    const double whole = std::clamp(roundToIntegral(value, conversion.rounding), -0x1p64, 0x1p64);
    const Int128 exact = std::fabs(whole) < 0x1p63 ? static_cast<std::int64_t>(whole) : static_cast<Int128>(whole);
    return saturate(exact, width, isSignedInteger(conversion.to));
}

/// Conversions from and to doubles keep a NaN's sign and as much of its payload as fits.
std::uint64_t convertNan(const Conversion& conversion, double nan) {
    const FloatFormat& format = formatOf(conversion.to);
    if (conversion.from != NumberType::F64 && conversion.to != NumberType::F64)
        return format.canonicalNan();
    const auto bits = std::bit_cast<std::uint64_t>(quieted(nan));
    const std::uint64_t payload =
        (bits & lowBits(f64Format.fractionBits)) >> (f64Format.fractionBits - format.fractionBits);
    return (std::signbit(nan) ? format.signBit() : 0) | format.infinity() | payload;
}

std::uint64_t floatToFloat(const Conversion& conversion, double value) {
    if (conversion.saturates)
        value = saturated(conversion.isIntegral ? roundToIntegral(value, conversion.rounding) : value);
    else if (std::isnan(value))
        return convertNan(conversion, value);
    else if (conversion.isIntegral)
        value = roundToIntegral(value, conversion.rounding);

    const FloatFormat& format = formatOf(conversion.to);
    const std::uint64_t bits =
        encodeFloat(format, conversion.rectifies ? rectified(value) : value, conversion.rounding);
    const std::uint64_t sign = bits & format.signBit();
    // As in flushedResult(), what counts is the value rounded to full precision.
    if (conversion.flushes && conversion.to == NumberType::F32 &&
        decodeFloat(format, encodeFloat(format, 2 * value, conversion.rounding) ^ sign) < 2 * smallestNormalFloat)
        return sign;
    return conversion.staysFinite ? sign | std::min(bits ^ sign, format.largest()) : bits;
}

/// cvt.rna.tf32 is integer arithmetic on the GPU, which does not tell a NaN from an infinity.
std::uint64_t roundAwayToTf32(std::uint32_t bits, bool staysFinite) {
    constexpr std::uint32_t lastPlace = 1U << tf32Padding;
    const auto isFinite = [](std::uint32_t word) { return std::isfinite(std::bit_cast<float>(word)); };
    const std::uint32_t rounded = (isFinite(bits) ? bits + lastPlace / 2 : bits) & ~(lastPlace - 1);
    return staysFinite && !isFinite(rounded) ? rounded - lastPlace : rounded;
}

} // namespace

const FloatFormat& formatOf(NumberType number) {
    static constexpr std::array formats{f16Format,  bf16Format, f32Format,  f64Format,  tf32Format,
                                        e4m3Format, e5m2Format, e2m3Format, e3m2Format, e2m1Format};
    return formats[static_cast<unsigned>(number) - static_cast<unsigned>(NumberType::F16)];
}

double valueOfExponent(unsigned bits) {
    return bits == 0xFFU ? NAN : std::ldexp(1.0, static_cast<int>(bits) - 127);
}

unsigned exponentOf(float value, bool roundsUp, bool staysFinite) {
    if (std::isnan(value))
        return 0xFFU;
    const std::uint32_t bits = std::bit_cast<std::uint32_t>(std::fabs(value));
    const unsigned below = bits >> f32Format.fractionBits;
    const unsigned rounded = below + (roundsUp && std::fabs(value) > valueOfExponent(below) ? 1 : 0);
    return std::min(rounded, staysFinite ? 0xFEU : 0xFFU);
}

double valueOf(NumberType number, std::uint64_t bits) {
    return decodeFloat(formatOf(number), number == NumberType::TF32 ? bits >> tf32Padding : bits);
}

std::uint64_t Conversion::operator()(std::uint64_t bits) const {
    const std::uint64_t mask = lowBits(widthOf(to));
    if (!isFloat(from))
        return fromInteger(*this, bits) & mask;
    if (to == NumberType::TF32 && rounding == Rounding::NearestAway)
        return roundAwayToTf32(static_cast<std::uint32_t>(bits), staysFinite);
    double value = valueOf(from, bits);
    // The hardware ignores .ftz on the way to an f16.
    if (flushes && from == NumberType::F32 && to != NumberType::F16)
        value = flushedAsFloat(value);
    if (!isFloat(to))
        return floatToInteger(*this, value) & mask;
    return floatToFloat(*this, value) << (to == NumberType::TF32 ? tf32Padding : 0);
}

} // namespace kp::sim

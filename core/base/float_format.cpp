#include "core/base/float_format.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace kp {
namespace {

bool isTowardZero(Rounding rounding, bool isNegative) {
    return rounding == Rounding::TowardZero || rounding == (isNegative ? Rounding::Up : Rounding::Down);
}

/// `dropped` holds the bits below the last kept one, from its top down.
bool roundsAway(Rounding rounding, bool isNegative, std::uint64_t kept, std::uint64_t dropped) {
    constexpr std::uint64_t half = std::uint64_t{1} << 63U;
    if (rounding == Rounding::NearestEven)
        return dropped > half - (kept & 1U);
    if (rounding == Rounding::NearestAway)
        return dropped >= half;
    return dropped != 0 && !isTowardZero(rounding, isNegative);
}

std::uint64_t overflowed(const FloatFormat& format, bool staysFinite) {
    return staysFinite || format.specials != Specials::InfinityAndNan ? format.largest() : format.infinity();
}

/// The bits, without the sign, of significand * 2^scale.
std::uint64_t encodeMagnitude(const FloatFormat& format, bool isNegative, std::uint64_t significand, int scale,
                              Rounding rounding) {
    if (significand == 0)
        return 0;
    const int leadingZeros = std::countl_zero(significand);
    significand <<= leadingZeros;
    const int aboveLowest = scale + 63 - leadingZeros - format.lowestExponent();
    const int shift = 63 - static_cast<int>(format.fractionBits) + std::max(-aboveLowest, 0);
    const std::uint64_t kept = shift < 64 ? significand >> shift : 0;
    const std::uint64_t dropped = shift <= 64 ? significand << (64 - shift) : 1;
    // The hidden bit, and a carry out of the rounding, both add to the exponent field.
    const std::uint64_t magnitude = (static_cast<std::uint64_t>(std::max(aboveLowest, 0)) << format.fractionBits) +
                                    kept + (roundsAway(rounding, isNegative, kept, dropped) ? 1 : 0);
    return magnitude <= format.largest() ? magnitude : overflowed(format, isTowardZero(rounding, isNegative));
}

} // namespace

double decodeFloat(const FloatFormat& format, std::uint64_t bits) {
    if (format == f64Format)
        return std::bit_cast<double>(bits);
    const std::uint64_t sign = (bits & format.signBit()) != 0 ? f64Format.signBit() : 0;
    const std::uint64_t magnitude = bits & (format.signBit() - 1);
    const std::uint64_t aligned = magnitude << (f64Format.fractionBits - format.fractionBits);
    if (magnitude > format.largest())
        return std::bit_cast<double>(sign | f64Format.infinity() | aligned);

    // A subnormal is read as if it had the hidden bit, which is then subtracted.
    const std::uint64_t smallestNormal =
        static_cast<std::uint64_t>(format.lowestExponent() - f64Format.lowestExponent() + 1) << f64Format.fractionBits;
    const double value =
        magnitude >> format.fractionBits != 0
            ? std::bit_cast<double>(smallestNormal + aligned - (std::uint64_t{1} << f64Format.fractionBits))
            : std::bit_cast<double>(smallestNormal + aligned) - std::bit_cast<double>(smallestNormal);
    return std::bit_cast<double>(sign | std::bit_cast<std::uint64_t>(value));
}

std::uint64_t encodeFloat(const FloatFormat& format, double value, Rounding rounding) {
    if (std::isnan(value))
        return format.canonicalNan();
    const bool isNegative = std::signbit(value);
    const std::uint64_t sign = isNegative ? format.signBit() : 0;
    if (std::isinf(value))
        return sign | overflowed(format, false);

    constexpr unsigned fractionBits = f64Format.fractionBits;
    const auto bits = std::bit_cast<std::uint64_t>(std::fabs(value));
    const std::uint64_t aboveLowest = std::max<std::uint64_t>(bits >> fractionBits, 1) - 1;
    const int scale = static_cast<int>(aboveLowest) + f64Format.lowestExponent() - static_cast<int>(fractionBits);
    return sign | encodeMagnitude(format, isNegative, bits - (aboveLowest << fractionBits), scale, rounding);
}

std::uint64_t encodeInteger(const FloatFormat& format, bool isNegative, std::uint64_t magnitude, Rounding rounding) {
    return (isNegative ? format.signBit() : 0) | encodeMagnitude(format, isNegative, magnitude, 0, rounding);
}

} // namespace kp

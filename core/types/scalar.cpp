#include "core/types/scalar.h"

#include "core/base/bytes.h"
#include "core/base/error.h"
#include "core/base/float_format.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace kp {
namespace {

/// Of any floating type but E8M0, which is an exponent alone.
const FloatFormat& floatFormatOf(Scalar scalar) {
    static constexpr std::array formats{f16Format,         bf16Format, f32Format,  f64Format,  e4m3Format, e5m2Format,
                                        FloatFormat{8, 0}, e2m3Format, e3m2Format, e2m1Format, e2m1Format};
    return formats.at(static_cast<std::size_t>(scalar) - static_cast<std::size_t>(Scalar::F16));
}

constexpr int e8m0Bias = 127;
constexpr std::uint8_t e8m0NaN = 0xFF;

std::uint8_t encodeE8M0(double value) {
    if (std::isnan(value))
        return e8m0NaN;
    int exponent = 0;
    const bool isPowerOfTwo = std::frexp(std::clamp(std::abs(value), 0x1p-127, 0x1p127), &exponent) == 0.5;
    return static_cast<std::uint8_t>(exponent + e8m0Bias - (isPowerOfTwo ? 1 : 0));
}

void storeMinifloat(Scalar scalar, double value, std::uint8_t& target) {
    const std::uint64_t bits =
        scalar == Scalar::E8M0 ? encodeE8M0(value) : encodeFloat(floatFormatOf(scalar), value, Rounding::NearestEven);
    const std::uint64_t neighbour =
        target & (scalar == Scalar::HighE2M1 ? 0x0FU : (scalar == Scalar::E2M1 ? 0xF0U : 0));
    target = static_cast<std::uint8_t>(neighbour | (scalar == Scalar::HighE2M1 ? bits << 4U : bits));
}

double loadMinifloat(Scalar scalar, std::uint8_t bits) {
    if (scalar == Scalar::E8M0)
        return bits == e8m0NaN ? std::nan("") : std::ldexp(1, bits - e8m0Bias);
    return decodeFloat(floatFormatOf(scalar), scalar == Scalar::HighE2M1 ? bits >> 4U : bits);
}

/// Most of them have no infinity to overflow to, and some no NaN.
void requireFitsMinifloat(Scalar scalar, const Number& value) {
    const double real = value.toDouble();
    std::uint8_t bits = 0;
    storeMinifloat(scalar, real, bits);
    const double stored = loadMinifloat(scalar, bits);
    if (std::isnan(real) != std::isnan(stored) || real * stored < 0)
        throw badInput("{} cannot hold {}.", nameOf(scalar), value.toString());
    const bool isSaturated =
        std::abs(real) > std::max(1.0, std::abs(stored)) * (1 + std::ldexp(1, -precisionOf(scalar)));
    if (isSaturated || std::isinf(real) != std::isinf(stored))
        throw badInput("{} is too large for {}.", value.toString(), nameOf(scalar));
}

/// Rounds once, from the double: going through float would round twice.
std::uint16_t encodeShort(Scalar scalar, double value) {
    return static_cast<std::uint16_t>(encodeFloat(floatFormatOf(scalar), value, Rounding::NearestEven));
}

std::string shortestText(Scalar scalar, std::uint16_t bits) {
    const double value = decodeFloat(floatFormatOf(scalar), bits);
    for (int digits = 1; digits <= 5 && std::trunc(value) != value; ++digits) {
        std::string text = fmt::format("{:.{}g}", value, digits);
        double readBack = 0;
        std::from_chars(text.data(), text.data() + text.size(), readBack);
        if (encodeShort(scalar, readBack) == bits)
            return text;
    }
    return fmt::format("{:g}", value);
}

} // namespace

std::size_t sizeOf(Scalar scalar) {
    constexpr std::array<std::size_t, 15> sizes{1, 1, 1, 2, 2, 4, 4, 8, 8, 16, 16, 2, 2, 4, 8};
    return isMinifloat(scalar) ? 1 : sizes.at(static_cast<std::size_t>(scalar));
}

bool isFloating(Scalar scalar) {
    return scalar >= Scalar::F16;
}

bool isMinifloat(Scalar scalar) {
    return scalar >= Scalar::E4M3;
}

bool isKnownToNumPy(Scalar scalar) {
    return scalar != Scalar::BF16 && !isMinifloat(scalar) && sizeOf(scalar) <= sizeof(double);
}

bool isSignedInteger(Scalar scalar) {
    using enum Scalar;
    return scalar == I8 || scalar == I16 || scalar == I32 || scalar == I64 || scalar == I128;
}

int precisionOf(Scalar floating) {
    return static_cast<int>(floatFormatOf(floating).fractionBits) + 1;
}

double smallestAboveZero(Scalar floating) {
    return floating == Scalar::E8M0 ? loadMinifloat(floating, 0) : decodeFloat(floatFormatOf(floating), 1);
}

std::optional<Scalar> integerOfSize(std::size_t bytes, bool isSigned) {
    for (const auto& [scalar, name] : enumNames(Scalar{})) {
        if (scalar != Scalar::Bool && !isFloating(scalar) && sizeOf(scalar) == bytes &&
            isSignedInteger(scalar) == isSigned)
            return scalar;
    }
    return std::nullopt;
}

IntegerRange rangeOf(Scalar integer, unsigned bitWidth) {
    if (integer == Scalar::Bool)
        return {0, 1};
    const auto bits = bitWidth != 0 ? bitWidth : static_cast<unsigned>(sizeOf(integer) * 8);
    const unsigned valueBits = std::min(127U, isSignedInteger(integer) ? bits - 1 : bits);
    const auto highest = static_cast<Int128>((UInt128{1} << valueBits) - 1);
    return {isSignedInteger(integer) ? -highest - 1 : 0, highest};
}

void requireRepresentable(Scalar scalar, const Number& value, unsigned bitWidth) {
    if (isMinifloat(scalar))
        return requireFitsMinifloat(scalar, value);
    if (isFloating(scalar)) {
        std::array<std::uint8_t, sizeof(double)> stored{};
        storeScalar(scalar, value, stored.data());
        if (std::isfinite(value.toDouble()) && !std::isfinite(loadScalar(scalar, stored.data()).toDouble()))
            throw badInput("{} is too large for {}.", value.toString(), nameOf(scalar));
        return;
    }
    const auto whole = value.toWhole();
    if (!whole)
        throw badInput("{} is not a whole number, and the type is {}.", value.toString(), nameOf(scalar));
    const IntegerRange range = rangeOf(scalar, bitWidth);
    if (*whole < range.lowest || *whole > range.highest) {
        const std::string type = bitWidth != 0 ? fmt::format("a {}-bit field", bitWidth) : std::string(nameOf(scalar));
        throw badInput("{} does not fit {}, which holds {} to {}.", *whole, type, range.lowest, range.highest);
    }
}

void storeScalar(Scalar scalar, const Number& value, std::uint8_t* target) {
    switch (scalar) {
    case Scalar::Bool:
        return storeRaw(target, value.toDouble() != 0);
    case Scalar::F16:
    case Scalar::BF16:
        return storeRaw(target, encodeShort(scalar, value.toDouble()));
    case Scalar::F32:
        return storeRaw(target, static_cast<float>(value.toDouble()));
    case Scalar::F64:
        return storeRaw(target, value.toDouble());
    default:
        if (isMinifloat(scalar))
            return storeMinifloat(scalar, value.toDouble(), *target);
        const Int128 whole = value.isInteger() ? value.toWhole().value_or(0)
                                               : Number::real(std::trunc(value.toDouble())).toWhole().value_or(0);
        std::memcpy(target, &whole, sizeOf(scalar));
    }
}

Number loadScalar(Scalar scalar, const std::uint8_t* source) {
    switch (scalar) {
    case Scalar::F16:
    case Scalar::BF16:
        return Number::real(decodeFloat(floatFormatOf(scalar), loadRaw<std::uint16_t>(source)));
    case Scalar::F32:
        return Number::real(loadRaw<float>(source));
    case Scalar::F64:
        return Number::real(loadRaw<double>(source));
    default:
        if (isMinifloat(scalar))
            return Number::real(loadMinifloat(scalar, *source));
        const bool isNegative = isSignedInteger(scalar) && (source[sizeOf(scalar) - 1] & 0x80U) != 0;
        Int128 whole = isNegative ? -1 : 0;
        std::memcpy(&whole, source, sizeOf(scalar));
        return Number::integer(whole);
    }
}

std::string formatScalar(Scalar scalar, const std::uint8_t* source) {
    switch (scalar) {
    case Scalar::Bool:
        return *source != 0 ? "true" : "false";
    case Scalar::U128:
        return fmt::format("{}", loadRaw<UInt128>(source));
    case Scalar::F16:
    case Scalar::BF16:
        return shortestText(scalar, loadRaw<std::uint16_t>(source));
    case Scalar::F32:
        return fmt::format("{}", loadRaw<float>(source));
    default:
        return loadScalar(scalar, source).toString();
    }
}

} // namespace kp

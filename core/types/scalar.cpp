#include "core/types/scalar.h"

#include "core/base/bytes.h"
#include "core/base/error.h"
#include "core/base/float_format.h"

#include <charconv>
#include <cmath>

namespace kp {
namespace {

const FloatFormat& formatOfShort(Scalar scalar) {
    return scalar == Scalar::F16 ? f16Format : bf16Format;
}

/// Rounds once, from the double: going through float would round twice.
std::uint16_t encodeShort(Scalar scalar, double value) {
    return static_cast<std::uint16_t>(encodeFloat(formatOfShort(scalar), value, Rounding::NearestEven));
}

std::string shortestText(Scalar scalar, std::uint16_t bits) {
    const double value = decodeFloat(formatOfShort(scalar), bits);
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
    return sizes.at(static_cast<std::size_t>(scalar));
}

bool isFloating(Scalar scalar) {
    return scalar >= Scalar::F16;
}

bool isSignedInteger(Scalar scalar) {
    using enum Scalar;
    return scalar == I8 || scalar == I16 || scalar == I32 || scalar == I64 || scalar == I128;
}

int precisionOf(Scalar floating) {
    constexpr std::array<int, 4> precisions{11, 8, 24, 53};
    return precisions.at(static_cast<std::size_t>(floating) - static_cast<std::size_t>(Scalar::F16));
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
        const Int128 whole = value.isInteger() ? value.toWhole().value_or(0)
                                               : Number::real(std::trunc(value.toDouble())).toWhole().value_or(0);
        std::memcpy(target, &whole, sizeOf(scalar));
    }
}

Number loadScalar(Scalar scalar, const std::uint8_t* source) {
    switch (scalar) {
    case Scalar::F16:
    case Scalar::BF16:
        return Number::real(decodeFloat(formatOfShort(scalar), loadRaw<std::uint16_t>(source)));
    case Scalar::F32:
        return Number::real(loadRaw<float>(source));
    case Scalar::F64:
        return Number::real(loadRaw<double>(source));
    default:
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

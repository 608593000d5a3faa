#pragma once

#include "core/base/float_format.h"
#include "core/sim/numerics/integers.h"

namespace kp::sim {

/// The kinds of number that PTX converts and multiplies as matrices.
enum class NumberType : std::uint8_t {
    U8,
    U16,
    U32,
    U64,
    S8,
    S16,
    S32,
    S64,
    F16,
    BF16,
    F32,
    F64,
    TF32, ///< In the upper bits of a word.
    E4M3,
    E5M2,
    E2M3, ///< In the lower bits of a byte.
    E3M2, ///< In the lower bits of a byte.
    E2M1,
    U4,
    S4,
    B1,
};

constexpr bool isFloat(NumberType number) {
    return number >= NumberType::F16 && number <= NumberType::E2M1;
}

constexpr bool isSignedInteger(NumberType number) {
    return (number >= NumberType::S8 && number <= NumberType::S64) || number == NumberType::S4;
}

/// The bits that one takes up in a register.
constexpr unsigned widthOf(NumberType number) {
    constexpr std::uint8_t widths[] = {8, 16, 32, 64, 8, 16, 32, 64, 16, 16, 32, 64, 32, 8, 8, 8, 8, 4, 4, 4, 1};
    return widths[static_cast<unsigned>(number)];
}

/// Of a float.
const FloatFormat& formatOf(NumberType number);
/// Of a float, from the low widthOf() bits.
double valueOf(NumberType number, std::uint64_t bits);

/// Of ue8m0, which is a bare exponent.
double valueOfExponent(unsigned bits);

/// The reverse, for a magnitude, rounded towards zero or else up.
unsigned exponentOf(float value, bool roundsUp, bool staysFinite);

/// One of cvt's conversions, for a single value.
struct Conversion {
    NumberType to = NumberType::U32;
    NumberType from = NumberType::U32;
    Rounding rounding = Rounding::NearestEven;
    bool isIntegral : 1 = false; ///< Whether the rounding is to a whole number.
    bool flushes : 1 = false;
    bool saturates : 1 = false;
    bool rectifies : 1 = false;
    bool staysFinite : 1 = false;
    std::uint8_t unused : 3 = 0; ///< So that every bit has a value.

    /// Reads and gives the low widthOf() bits.
    std::uint64_t operator()(std::uint64_t bits) const;
};

} // namespace kp::sim

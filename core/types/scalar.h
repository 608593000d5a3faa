#pragma once

#include "core/base/enum_names.h"
#include "core/types/number.h"

namespace kp {

// clang-format off
enum class Scalar {
    Bool, I8, U8, I16, U16, I32, U32, I64, U64, I128, U128, F16, BF16, F32, F64,
    // The minifloats: fp8, fp6 and fp4. Each lies in the low bits of a byte, but for the second of a pair of fp4.
    E4M3, E5M2, E8M0, E2M3, E3M2, E2M1, HighE2M1,
};
// clang-format on

constexpr auto enumNames(Scalar /*tag*/) {
    using enum Scalar;
    return EnumNames<Scalar, 22>{{{Bool, "bool"},          {I8, "int8"},
                                  {U8, "uint8"},           {I16, "int16"},
                                  {U16, "uint16"},         {I32, "int32"},
                                  {U32, "uint32"},         {I64, "int64"},
                                  {U64, "uint64"},         {I128, "int128"},
                                  {U128, "uint128"},       {F16, "float16"},
                                  {BF16, "bfloat16"},      {F32, "float32"},
                                  {F64, "float64"},        {E4M3, "float8_e4m3fn"},
                                  {E5M2, "float8_e5m2"},   {E8M0, "float8_e8m0fnu"},
                                  {E2M3, "float6_e2m3fn"}, {E3M2, "float6_e3m2fn"},
                                  {E2M1, "float4_e2m1fn"}, {HighE2M1, "high float4_e2m1fn"}}};
}

std::size_t sizeOf(Scalar scalar);
bool isFloating(Scalar scalar);
bool isMinifloat(Scalar scalar);
/// Whether NumPy has a type for it.
bool isKnownToNumPy(Scalar scalar);
bool isSignedInteger(Scalar scalar);
/// The bits of a floating type's significand, the hidden one included.
int precisionOf(Scalar floating);
double smallestAboveZero(Scalar floating);
std::optional<Scalar> integerOfSize(std::size_t bytes, bool isSigned);

struct IntegerRange {
    Int128 lowest = 0;
    Int128 highest = 0;
};
/// `bitWidth` is that of a bit-field, or 0 for the whole type.
IntegerRange rangeOf(Scalar integer, unsigned bitWidth = 0);

/// Throws Error when storing `value` would change it by more than floating-point rounding.
void requireRepresentable(Scalar scalar, const Number& value, unsigned bitWidth = 0);

/// Converts as CUDA does: integers wrap, and floating values round to the nearest, or for E8M0 up.
void storeScalar(Scalar scalar, const Number& value, std::uint8_t* target);
Number loadScalar(Scalar scalar, const std::uint8_t* source);

/// The shortest text that reads back as the same value of this type.
std::string formatScalar(Scalar scalar, const std::uint8_t* source);

} // namespace kp

#pragma once

#include "core/sim/numerics/conversion.h"

#include <span>

/// Matrix products as an H100's mma instructions compute them.
namespace kp::sim {

/// D = A * B + C, where A is m x k and B is k x n. Neither m nor n is above 32, nor is a float product's k.
struct MatrixProduct {
    unsigned m = 16;
    unsigned n = 8;
    unsigned k = 16;
    NumberType a = NumberType::F16;
    NumberType b = NumberType::F16;
    NumberType c = NumberType::F32;
    NumberType d = NumberType::F32;
    /// How many products of f16, bf16 or tf32 the hardware sums at once.
    unsigned blockLength = 16;
    Rounding rounding = Rounding::NearestEven; ///< For f64.
    bool saturates = false;                    ///< For integers.
    bool countsDifferences = false;            ///< For single bits: .xor rather than .and.
};

/// The elements are bit patterns. A is by rows, B by columns, and `sums` by rows; it holds C and receives D.
void multiplyAccumulate(const MatrixProduct& product, std::span<const std::uint64_t> a,
                        std::span<const std::uint64_t> b, std::span<std::uint64_t> sums);

} // namespace kp::sim

#pragma once

#include "core/sim/exec/routine.h"
#include "core/sim/numerics/conversion.h"

#include <span>

/// Matrix products as an H100's mma and wgmma instructions compute them.
namespace kp::sim {

/// D = A * B + C, where A is m x k and B is k x n. n is a multiple of 8.
struct MatrixProduct {
    unsigned m = 16;
    unsigned n = 8;
    unsigned k = 16;
    NumberType a = NumberType::F16;
    NumberType b = NumberType::F16;
    NumberType c = NumberType::F32;
    NumberType d = NumberType::F32;
    /// How many products of floats the hardware sums at once, up to 32.
    unsigned blockLength = 16;
    Rounding rounding = Rounding::NearestEven; ///< For f64.
    bool saturates = false;                    ///< For integers.
    bool countsDifferences = false;            ///< For single bits: .xor rather than .and.
    bool hasByteMultipliers = false;           ///< As wgmma has. Hopper's mma widens 8-bit floats to f16.
    /// Of a sparse A, which has k elements in a row while B has 2 * k in a column: which of those each one meets.
    std::span<const std::uint8_t> places;

    unsigned depth() const { return places.empty() ? k : 2 * k; }
    unsigned placeOf(unsigned row, unsigned index) const { return places.empty() ? index : places[row * k + index]; }
};

/// The elements are bit patterns. A is by rows, B by columns, and `sums` by rows; it holds C and receives D.
/// As in every instruction, n is a multiple of 8.
void multiplyAccumulate(const MatrixProduct& product, std::span<const std::uint64_t> a,
                        std::span<const std::uint64_t> b, std::span<std::uint64_t> sums, VectorLevel level);

/// For each row of A and each column of B, one factor for each of `count` equal parts of its length.
struct BlockScales {
    unsigned count = 1;
    std::vector<double> a;
    std::vector<double> b;
};

/// The same for Blackwell's narrow and block-scaled types. The sum is exact before it is rounded as on Hopper; a GPU's
/// last bits may differ.
void multiplyScaled(const MatrixProduct& product, const BlockScales& scales, std::span<const std::uint64_t> a,
                    std::span<const std::uint64_t> b, std::span<std::uint64_t> sums);

} // namespace kp::sim

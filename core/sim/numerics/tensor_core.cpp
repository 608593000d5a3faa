#include "core/sim/numerics/tensor_core.h"

#include "core/sim/numerics/halves.h"

#include <array>

/// The sums of floats follow the model that MMA-Sim (github.com/microsoft/MMA-Sim) gives for Hopper: the exact
/// products and the addend are aligned to the largest exponent among them, truncated, added exactly and rounded once.
namespace kp::sim {
namespace {

using std::uint64_t;

constexpr int keptFractionBits = 25;
constexpr int lowestAlignment = -133;
/// So low that a zero never sets the alignment.
constexpr int exponentOfZero = -1000;
constexpr unsigned longestBlock = 16;
constexpr unsigned longestSide = 32;

/// significand * 2^exponent, where a subnormal's significand is below 1. Infinities and NaNs are significands.
struct Term {
    float significand;
    int exponent;
};

double powerOfTwo(int exponent) {
    return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52U);
}

Term termOf(float value, int lowestExponent) {
    const auto field = static_cast<int>((std::bit_cast<std::uint32_t>(value) >> 23U) & 0xFFU);
    const int exponent = std::max(field - 127, lowestExponent);
    return {static_cast<float>(value * powerOfTwo(-exponent)), value == 0 ? exponentOfZero : exponent};
}

/// The 8-bit floats are widened to f16 before they are multiplied.
Term termOf(NumberType number, uint64_t bits) {
    const auto word = static_cast<std::uint32_t>(bits);
    switch (number) {
    case NumberType::F16:
        return termOf(Half::widen(word), f16Format.lowestExponent());
    case NumberType::BF16:
        return termOf(BFloat::widen(word), f32Format.lowestExponent());
    case NumberType::F32:
        return termOf(std::bit_cast<float>(word), f32Format.lowestExponent());
    default:
        return termOf(static_cast<float>(valueOf(number, bits)),
                      (number == NumberType::TF32 ? f32Format : f16Format).lowestExponent());
    }
}

/// The factors that a row or column gives to one sum, padded with zeros.
struct SummedGroup {
    std::array<float, longestBlock> significands;
    std::array<int, longestBlock> exponents;
    bool isFinite;
};

/// `indexOf` gives the place in `line` of each of the block's factors.
template <typename IndexOf>
SummedGroup blockOf(NumberType number, std::span<const uint64_t> line, unsigned length, const IndexOf& indexOf) {
    SummedGroup block{.isFinite = true};
    block.exponents.fill(exponentOfZero);
    for (unsigned index = 0; index < length; ++index) {
        const Term term = termOf(number, line[indexOf(index)]);
        block.significands[index] = term.significand;
        block.exponents[index] = term.exponent;
        block.isFinite = block.isFinite && std::isfinite(term.significand);
    }
    return block;
}

/// In units of the last bit that is kept at the alignment.
int aligned(float significand, int exponent, int alignment) {
    const int scale = std::max(exponent - alignment + keptFractionBits, -3);
    return static_cast<int>(significand * std::bit_cast<float>(static_cast<std::uint32_t>(scale + 127) << 23U));
}

double fusedSum(const SummedGroup& a, const SummedGroup& b, Term addend) {
    if (!a.isFinite || !b.isFinite || !std::isfinite(addend.significand)) {
        double special = addend.significand;
        for (unsigned index = 0; index < longestBlock; ++index)
            special += a.significands[index] * b.significands[index];
        return special;
    }
    int alignment = std::max(addend.exponent, lowestAlignment);
    for (unsigned index = 0; index < longestBlock; ++index)
        alignment = std::max(alignment, a.exponents[index] + b.exponents[index]);
    // Each product is below 4 * 2^25, so sixteen just fit.
    int sum = 0;
    for (unsigned index = 0; index < longestBlock; ++index) {
        sum +=
            aligned(a.significands[index] * b.significands[index], a.exponents[index] + b.exponents[index], alignment);
    }
    return (static_cast<double>(sum) + aligned(addend.significand, addend.exponent, alignment)) *
           powerOfTwo(alignment - keptFractionBits);
}

/// An f16 is rounded to nearest. An f32 is truncated, yet overflows to infinity. A zero is positive.
uint64_t roundSum(NumberType number, double sum) {
    const FloatFormat& format = formatOf(number);
    const bool truncates = number == NumberType::F32 && std::fabs(sum) < 0x1p128;
    const uint64_t bits = encodeFloat(format, sum, truncates ? Rounding::TowardZero : Rounding::NearestEven);
    return bits == format.signBit() ? 0 : bits;
}

template <typename IndexOf>
void addBlocks(const MatrixProduct& product, std::span<const uint64_t> a, std::span<const uint64_t> b,
               std::span<uint64_t> sums, NumberType sumType, const IndexOf& indexOf) {
    const unsigned length = std::min(product.blockLength, product.k);
    std::array<SummedGroup, longestSide> columns;
    for (unsigned column = 0; column < product.n; ++column)
        columns[column] = blockOf(product.b, b.subspan(column * product.k), length, indexOf);
    for (unsigned row = 0; row < product.m; ++row) {
        const SummedGroup factors = blockOf(product.a, a.subspan(row * product.k), length, indexOf);
        for (unsigned column = 0; column < product.n; ++column) {
            uint64_t& sum = sums[row * product.n + column];
            sum = roundSum(sumType, fusedSum(factors, columns[column], termOf(sumType, sum)));
        }
    }
}

void convertAll(std::span<uint64_t> values, NumberType to, NumberType from) {
    if (to != from)
        std::ranges::transform(values, values.begin(), Conversion{.to = to, .from = from});
}

void multiplyFloats(const MatrixProduct& product, std::span<const uint64_t> a, std::span<const uint64_t> b,
                    std::span<uint64_t> sums) {
    const NumberType sumType = product.c == product.d ? product.d : NumberType::F32;
    convertAll(sums, sumType, product.c);
    for (unsigned first = 0; first < product.k; first += product.blockLength)
        addBlocks(product, a, b, sums, sumType, [&](unsigned index) { return first + index; });
    convertAll(sums, product.d, sumType);
}

/// Adds C to a finished dot product with an ordinary addition.
uint64_t addLast(const MatrixProduct& product, double dotProduct, uint64_t c) {
    return encodeFloat(formatOf(product.d), dotProduct + valueOf(product.c, c), Rounding::NearestEven);
}

/// Hopper's mma has no 8-bit floats: it takes the lower and then the upper pair of each register as f16.
void multiplyByteFloats(const MatrixProduct& product, std::span<const uint64_t> a, std::span<const uint64_t> b,
                        std::span<uint64_t> sums) {
    MatrixProduct halved = product;
    halved.blockLength = product.k / 2;
    std::array<uint64_t, longestSide * longestSide> dotProducts{};
    for (const unsigned first : {0U, 2U})
        addBlocks(halved, a, b, dotProducts, product.d,
                  [&](unsigned index) { return first + index / 2 * 4 + index % 2; });
    for (std::size_t index = 0; index < sums.size(); ++index)
        sums[index] = addLast(product, valueOf(product.d, dotProducts[index]), sums[index]);
}

/// Hopper runs Volta's m8n8k4 on its ordinary float units.
uint64_t dotOfVolta(const MatrixProduct& product, const uint64_t* a, const uint64_t* b, uint64_t c) {
    float sum = 0;
    for (unsigned index = 0; index < product.k; ++index)
        sum += Half::widen(static_cast<std::uint32_t>(a[index])) * Half::widen(static_cast<std::uint32_t>(b[index]));
    return encodeFloat(formatOf(product.d), sum + static_cast<float>(valueOf(product.c, c)), Rounding::NearestEven);
}

uint64_t dotOfDoubles(const MatrixProduct& product, const uint64_t* a, const uint64_t* b, uint64_t c) {
    auto sum = std::bit_cast<double>(c);
    for (unsigned index = 0; index < product.k; ++index)
        sum = fusedMultiplyAdd(std::bit_cast<double>(a[index]), std::bit_cast<double>(b[index]), sum);
    return std::bit_cast<uint64_t>(sum);
}

uint64_t dotOfIntegers(const MatrixProduct& product, const uint64_t* a, const uint64_t* b, uint64_t c) {
    const unsigned width = widthOf(product.a);
    std::int64_t sum = extend(c, 32, true);
    for (unsigned index = 0; index < product.k; ++index) {
        const std::int64_t left = extend(a[index], width, isSignedInteger(product.a));
        const std::int64_t right = extend(b[index], width, isSignedInteger(product.b));
        sum += product.countsDifferences ? left ^ right : left * right;
    }
    return (product.saturates ? saturate(sum, 32, true) : static_cast<uint64_t>(sum)) & lowBits(32);
}

template <auto Dot>
void multiplyByDots(const MatrixProduct& product, std::span<const uint64_t> a, std::span<const uint64_t> b,
                    std::span<uint64_t> sums) {
    for (unsigned row = 0; row < product.m; ++row) {
        for (unsigned column = 0; column < product.n; ++column) {
            uint64_t& sum = sums[row * product.n + column];
            sum = Dot(product, &a[row * product.k], &b[column * product.k], sum);
        }
    }
}

} // namespace

void multiplyAccumulate(const MatrixProduct& product, std::span<const uint64_t> a, std::span<const uint64_t> b,
                        std::span<uint64_t> sums) {
    sums = sums.first(product.m * product.n);
    if (!isFloat(product.a)) {
        multiplyByDots<dotOfIntegers>(product, a, b, sums);
    } else if (product.a == NumberType::F64) {
        const ScopedRounding rounding(product.rounding);
        multiplyByDots<dotOfDoubles>(product, a, b, sums);
    } else if (widthOf(product.a) == 8) {
        multiplyByteFloats(product, a, b, sums);
    } else if (product.a == NumberType::F16 && product.k == 4) {
        multiplyByDots<dotOfVolta>(product, a, b, sums);
    } else {
        multiplyFloats(product, a, b, sums);
    }
}

} // namespace kp::sim

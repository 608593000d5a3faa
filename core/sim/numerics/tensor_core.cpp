#include "core/sim/numerics/tensor_core.h"

#include "core/sim/numerics/halves.h"

#include <array>
#include <numeric>

/// The sums of floats follow the model that MMA-Sim (github.com/microsoft/MMA-Sim) gives for Hopper: the exact
/// products and the addend are aligned to the largest exponent among them, truncated, added exactly and rounded once.
namespace kp::sim {
namespace {

using std::uint64_t;

constexpr int lowestAlignment = -133;
/// So low that a zero never sets the alignment.
constexpr int exponentOfZero = -1000;
constexpr unsigned columnsAtOnce = 8;
constexpr unsigned longestRow = 32; ///< Of an A of floats.

using Floats [[gnu::vector_size(32)]] = float;
using Integers [[gnu::vector_size(32)]] = int;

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

template <NumberType Number, int LowestExponent>
const Term* tableOfTerms() {
    static const std::vector<Term> table = [] {
        std::vector<Term> terms;
        for (uint64_t bits = 0; bits < uint64_t{1} << widthOf(Number); ++bits)
            terms.push_back(termOf(static_cast<float>(valueOf(Number, bits)), LowestExponent));
        return terms;
    }();
    return table.data();
}

/// From bit patterns of one type to terms.
class TermReader {
public:
    explicit TermReader(NumberType number, bool hasByteMultipliers = false)
        : m_kept(number == NumberType::TF32 ? 0xFFFFE000U : ~0U) {
        constexpr int lowestHalf = f16Format.lowestExponent();
        if (number == NumberType::F16)
            m_table = tableOfTerms<NumberType::F16, lowestHalf>();
        else if (number == NumberType::BF16)
            m_table = tableOfTerms<NumberType::BF16, f32Format.lowestExponent()>();
        else if (number == NumberType::E5M2)
            m_table = tableOfTerms<NumberType::E5M2, lowestHalf>();
        else if (number == NumberType::E4M3)
            m_table = hasByteMultipliers ? tableOfTerms<NumberType::E4M3, e4m3Format.lowestExponent()>()
                                         : tableOfTerms<NumberType::E4M3, lowestHalf>();
    }

    Term operator()(uint64_t bits) const {
        return m_table != nullptr ? m_table[bits]
                                  : termOf(std::bit_cast<float>(static_cast<std::uint32_t>(bits) & m_kept),
                                           f32Format.lowestExponent());
    }

private:
    const Term* m_table = nullptr;
    std::uint32_t m_kept;
};

/// One for each of eight columns.
struct Terms {
    Floats significands;
    Integers exponents;

    void set(unsigned column, Term term) {
        significands[column] = term.significand;
        exponents[column] = term.exponent;
    }
};

/// An element of A, and the row of B that it meets.
struct Factor {
    Term term;
    unsigned place;
};

/// Adds the terms, in units of the last bit that is kept at each column's alignment.
void addAligned(Integers& sums, const Terms& terms, const Integers& lastBits) {
    const Integers shifts = terms.exponents - lastBits;
    const Integers scales = ((shifts > -3 ? shifts : -3) + 127) << 23;
    sums += __builtin_convertvector(terms.significands * reinterpret_cast<Floats>(scales), Integers);
}

/// An f16 is rounded to nearest. An f32 is truncated to `fractionBits`, yet overflows to infinity. A zero is positive.
uint64_t roundSum(NumberType number, double sum, unsigned fractionBits = f32Format.fractionBits) {
    const bool truncates = number == NumberType::F32 && std::fabs(sum) < 0x1p128;
    if (truncates)
        sum = std::bit_cast<double>(std::bit_cast<uint64_t>(sum) & ~lowBits(f64Format.fractionBits - fractionBits));
    if (truncates && std::fabs(sum) >= 0x1p-126)
        return std::bit_cast<std::uint32_t>(static_cast<float>(sum));
    const FloatFormat& format = formatOf(number);
    const uint64_t bits = encodeFloat(format, sum, truncates ? Rounding::TowardZero : Rounding::NearestEven);
    return bits == format.signBit() ? 0 : bits;
}

/// Adds one block of products to eight sums.
void addBlock(std::span<const Factor> factors, const Terms* b, NumberType sumType, const TermReader& readSum,
              int keptBits, uint64_t* sums) {
    Terms addends{};
    for (unsigned column = 0; column < columnsAtOnce; ++column)
        addends.set(column, readSum(sums[column]));
    Integers alignments = addends.exponents > lowestAlignment ? addends.exponents : lowestAlignment;
    for (const auto& [term, place] : factors) {
        const Integers exponents = b[place].exponents + term.exponent;
        alignments = exponents > alignments ? exponents : alignments;
    }
    const Integers lastBits = alignments - keptBits;
    Floats specials = addends.significands; // It stays finite unless a term is not.
    Integers products{};                    // Each is below 4 * 2^25, so sixteen just fit.
    for (const auto& [term, place] : factors) {
        const Terms product{b[place].significands * term.significand, b[place].exponents + term.exponent};
        specials += product.significands;
        addAligned(products, product, lastBits);
    }
    Integers alignedAddends{};
    addAligned(alignedAddends, addends, lastBits);
    for (unsigned column = 0; column < columnsAtOnce; ++column) {
        const double sum =
            (static_cast<double>(products[column]) + alignedAddends[column]) * powerOfTwo(lastBits[column]);
        sums[column] = roundSum(sumType, std::isfinite(specials[column]) ? sum : specials[column],
                                std::min<unsigned>(keptBits, f32Format.fractionBits));
    }
}

/// Sums the products in blocks. `order` lists the indices of a row of A, block after block.
struct BlockSum {
    const MatrixProduct& product;
    std::span<const uint64_t> a;
    std::span<const uint64_t> b;
    std::span<uint64_t> sums;
    NumberType sumType;
    std::span<const std::uint8_t> order;
    unsigned blockLength;

    void run() const {
        const TermReader readA(product.a, product.hasByteMultipliers);
        const TermReader readB(product.b, product.hasByteMultipliers);
        const TermReader readSum(sumType);
        const int keptBits = product.hasByteMultipliers && widthOf(product.a) == 8 ? 13 : 25;
        std::array<Factor, 32 * longestRow> factors;
        for (unsigned row = 0; row < product.m; ++row) {
            for (unsigned index = 0; index < product.k; ++index)
                factors[row * product.k + index] = {readA(a[row * product.k + order[index]]),
                                                    product.placeOf(row, order[index])};
        }
        const unsigned depth = product.depth();
        std::array<Terms, 2 * longestRow> columns;
        for (unsigned first = 0; first < product.n; first += columnsAtOnce) {
            for (unsigned column = 0; column < columnsAtOnce; ++column) {
                for (unsigned place = 0; place < depth; ++place)
                    columns[place].set(column, readB(b[(first + column) * depth + place]));
            }
            for (unsigned row = 0; row < product.m; ++row) {
                for (unsigned start = 0; start < product.k; start += blockLength)
                    addBlock({&factors[row * product.k + start], blockLength}, columns.data(), sumType, readSum,
                             keptBits, &sums[row * product.n + first]);
            }
        }
    }

#ifdef __x86_64__
    [[gnu::target("avx2,bmi,bmi2"), gnu::flatten]]
#endif
    void
    runWithAvx2() const {
        run();
    }

    void run(VectorLevel level) const {
        level == VectorLevel::Avx2 ? runWithAvx2() : run();
    }
};

void convertAll(std::span<uint64_t> values, NumberType to, NumberType from) {
    if (to != from)
        std::ranges::transform(values, values.begin(), Conversion{.to = to, .from = from});
}

void multiplyFloats(const MatrixProduct& product, std::span<const uint64_t> a, std::span<const uint64_t> b,
                    std::span<uint64_t> sums, VectorLevel level) {
    const NumberType sumType = product.c == product.d ? product.d : NumberType::F32;
    std::array<std::uint8_t, longestRow> order{};
    std::iota(order.begin(), order.end(), 0);
    convertAll(sums, sumType, product.c);
    BlockSum{product, a, b, sums, sumType, order, std::min(product.blockLength, product.k)}.run(level);
    convertAll(sums, product.d, sumType);
}

/// Adds C to a finished dot product with an ordinary addition.
uint64_t addLast(const MatrixProduct& product, double dotProduct, uint64_t c) {
    return encodeFloat(formatOf(product.d), dotProduct + valueOf(product.c, c), Rounding::NearestEven);
}

/// Hopper's mma has no 8-bit floats: it takes the lower and then the upper pair of each register as f16.
void multiplyByteFloats(const MatrixProduct& product, std::span<const uint64_t> a, std::span<const uint64_t> b,
                        std::span<uint64_t> sums, VectorLevel level) {
    const unsigned half = product.k / 2;
    std::array<std::uint8_t, longestRow> order{};
    for (unsigned index = 0; index < product.k; ++index)
        order.at(index) = static_cast<std::uint8_t>(index / half * 2 + index % half / 2 * 4 + index % 2);
    std::vector<uint64_t> dotProducts(sums.size());
    BlockSum{product, a, b, dotProducts, product.d, order, half}.run(level);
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
    std::vector<uint64_t> met(product.places.empty() ? 0 : product.k);
    for (unsigned row = 0; row < product.m; ++row) {
        for (unsigned column = 0; column < product.n; ++column) {
            const uint64_t* const line = &b[column * product.depth()];
            for (unsigned index = 0; index < met.size(); ++index)
                met[index] = line[product.placeOf(row, index)];
            uint64_t& sum = sums[row * product.n + column];
            sum = Dot(product, &a[row * product.k], met.empty() ? line : met.data(), sum);
        }
    }
}

} // namespace

void multiplyAccumulate(const MatrixProduct& product, std::span<const uint64_t> a, std::span<const uint64_t> b,
                        std::span<uint64_t> sums, VectorLevel level) {
    sums = sums.first(product.m * product.n);
    if (!isFloat(product.a)) {
        multiplyByDots<dotOfIntegers>(product, a, b, sums);
    } else if (product.a == NumberType::F64) {
        const ScopedRounding rounding(product.rounding);
        multiplyByDots<dotOfDoubles>(product, a, b, sums);
    } else if (widthOf(product.a) == 8 && !product.hasByteMultipliers) {
        multiplyByteFloats(product, a, b, sums, level);
    } else if (product.a == NumberType::F16 && product.k == 4) {
        multiplyByDots<dotOfVolta>(product, a, b, sums);
    } else {
        multiplyFloats(product, a, b, sums, level);
    }
}

void multiplyScaled(const MatrixProduct& product, const BlockScales& scales, std::span<const uint64_t> a,
                    std::span<const uint64_t> b, std::span<uint64_t> sums) {
    for (unsigned row = 0; row < product.m; ++row) {
        for (unsigned column = 0; column < product.n; ++column) {
            uint64_t& result = sums[row * product.n + column];
            double sum = valueOf(product.c, result);
            for (unsigned index = 0; index < product.k; ++index) {
                const unsigned part = index * scales.count / product.k;
                sum += valueOf(product.a, a[row * product.k + index]) * scales.a[row * scales.count + part] *
                       valueOf(product.b, b[column * product.depth() + product.placeOf(row, index)]) *
                       scales.b[column * scales.count + part];
            }
            result = roundSum(product.d, sum);
        }
    }
}

} // namespace kp::sim

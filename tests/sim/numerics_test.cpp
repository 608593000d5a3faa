#include "core/sim/numerics/bit_fields.h"
#include "core/sim/numerics/halves.h"
#include "core/sim/numerics/tensor_core.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

#include <random>

using namespace kp;
using namespace kp::sim;
using std::uint32_t;
using std::uint64_t;

/// Fails, showing the input, unless the bits are equal.
#define KP_SAME_BITS(actual, expected, input)                                                                          \
    do {                                                                                                               \
        const auto kpActual = static_cast<uint64_t>(actual);                                                           \
        const auto kpExpected = static_cast<uint64_t>(expected);                                                       \
        if (kpActual != kpExpected)                                                                                    \
            QFAIL(fmt::format("{} is {:#x}, not {:#x}, for {:#x}", #actual, kpActual, kpExpected, input).c_str());     \
    } while (false)

namespace {

constexpr int samples = 20'000;
constexpr std::array hostRoundings{Rounding::NearestEven, Rounding::TowardZero, Rounding::Down, Rounding::Up};

class Bits {
public:
    /// With runs of zeros or ones at both ends, where the edge cases are.
    uint64_t operator()() {
        const uint64_t bits = (m_random() >> (m_random() % 64)) << (m_random() % 2 == 0 ? 0 : m_random() % 64);
        return m_random() % 2 == 0 ? bits : ~bits;
    }
    uint32_t below(uint32_t limit) { return static_cast<uint32_t>(m_random() % limit); }

private:
    std::mt19937_64 m_random{1};
};

uint32_t wordOf(float value) {
    return std::bit_cast<uint32_t>(value);
}

template <typename To, typename From>
To castOnHost(From value, Rounding rounding) {
    const volatile From input = value;
    const ScopedRounding scope(rounding);
    const volatile auto result = static_cast<To>(input);
    return result;
}

/// By the definition of the format, for a finite value without a sign.
long double textbookValue(const FloatFormat& format, uint64_t bits) {
    const auto field = static_cast<int>(bits >> format.fractionBits);
    const long double fraction =
        std::ldexp(bits & lowBits(format.fractionBits), -static_cast<int>(format.fractionBits));
    const int bias = (1 << (format.exponentBits - 1)) - 1;
    return field == 0 ? std::ldexp(fraction, 1 - bias) : std::ldexp(1 + fraction, field - bias);
}

template <typename T>
void checkDivision(uint64_t dividend, uint64_t divisor) {
    const auto a = static_cast<T>(dividend);
    const auto b = static_cast<T>(divisor);
    KP_SAME_BITS(quotient(a, b), static_cast<T>(b == 0 ? -1 : Int128{a} / b), dividend);
    KP_SAME_BITS(remainderOf(a, b), static_cast<T>(b == 0 ? -1 : Int128{a} % b), dividend);
}

template <typename T>
void checkFields(uint64_t value, uint64_t other, uint32_t position, uint32_t length) {
    constexpr uint32_t top = bitsOf<T> - 1;
    const auto bit = [&](uint32_t index) { return (value >> index) & 1U; };
    const uint64_t fill = std::is_signed_v<T> && length > 0 ? bit(std::min(position + length - 1, top)) : 0;
    uint64_t extracted = 0;
    uint64_t inserted = 0;
    uint64_t reversed = 0;
    for (uint32_t index = 0; index <= top; ++index) {
        extracted |= (index < length && position + index <= top ? bit(position + index) : fill) << index;
        inserted |= (index >= position && index - position < length ? bit(index - position) : (other >> index) & 1U)
                    << index;
        reversed |= bit(top - index) << index;
    }
    KP_SAME_BITS(extractField(static_cast<T>(value), position, length), static_cast<T>(extracted), value);
    KP_SAME_BITS(insertField<Word<T>>(value, other, position, length), inserted, value);
    KP_SAME_BITS(reverseBits<Word<T>>(value), reversed, value);
}

template <typename Format>
void checkShortFormat() {
    const FloatFormat format = Format::format;
    for (uint32_t bits = 0; bits <= 0xFFFF; ++bits) {
        if ((bits & 0x7FFFU) > format.infinity()) {
            QVERIFY(std::isnan(Format::widen(bits)));
            continue;
        }
        const uint32_t widened = wordOf(Format::widen(bits | 0xABCD0000U));
        KP_SAME_BITS(widened, wordOf(static_cast<float>(decodeFloat(format, bits))), bits);
        const auto middle = static_cast<float>((decodeFloat(format, bits) + decodeFloat(format, bits + 1)) / 2);
        for (const uint32_t near :
             {widened, widened + 0x1000U, wordOf(middle) - 1, wordOf(middle), wordOf(middle) + 1}) {
            const auto value = std::bit_cast<float>(near);
            KP_SAME_BITS(Format::narrow(value), encodeFloat(format, value, Rounding::NearestEven), near);
        }
    }
}

/// The reference truncates in double and marks an inexact result in its last bit.
template <typename Format>
void checkFusedHalves() {
    Bits random;
    for (int sample = 0; sample < 5 * samples; ++sample) {
        const uint64_t bits = sample % 2 == 0 ? random() : uint64_t{random.below(~0U)} << 16U | random.below(~0U);
        const float a = Format::widen(static_cast<uint32_t>(bits));
        const float b = Format::widen(static_cast<uint32_t>(bits >> 16U));
        const float c = Format::widen(static_cast<uint32_t>(bits >> 32U));
        const volatile double product = static_cast<double>(a) * b;
        volatile double sum = 0;
        std::feclearexcept(FE_INEXACT);
        {
            const ScopedRounding scope(Rounding::TowardZero);
            sum = product + c;
        }
        const uint64_t odd = std::bit_cast<uint64_t>(double{sum}) | (std::fetestexcept(FE_INEXACT) != 0 ? 1U : 0U);
        KP_SAME_BITS(Format::narrow(fusedRoundedToOdd(a, b, c)),
                     encodeFloat(Format::format, std::bit_cast<double>(odd), Rounding::NearestEven), bits);
    }
}

/// One sum of f16 products into an f32.
float tensorSum(const std::vector<std::pair<float, float>>& factors, float addend) {
    std::array<uint64_t, 16> a{};
    std::array<uint64_t, 16UL * 8> b{};
    for (std::size_t index = 0; index < factors.size(); ++index) {
        a[index] = Half::narrow(factors[index].first);
        b[index] = Half::narrow(factors[index].second);
    }
    std::array<uint64_t, 8> sum{wordOf(addend)};
    multiplyAccumulate({.m = 1, .n = 8}, a, b, sum, bestVectorLevel());
    return std::bit_cast<float>(static_cast<uint32_t>(sum[0]));
}

} // namespace

class NumericsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void dividesLikeWideIntegers() {
        Bits random;
        for (int sample = 0; sample < samples && !QTest::currentTestFailed(); ++sample) {
            const uint64_t a = random();
            const uint64_t b = random();
            checkDivision<std::int16_t>(a, b);
            checkDivision<std::uint16_t>(a, b);
            checkDivision<std::int32_t>(a, b);
            checkDivision<uint32_t>(a, b);
            checkDivision<std::int64_t>(a, b);
            checkDivision<uint64_t>(a, b);
        }
        checkDivision<std::int32_t>(0x80000000U, ~uint64_t{0});
        checkDivision<std::int64_t>(uint64_t{1} << 63U, ~uint64_t{0});
    }

    void movesFieldsLikeALoopOverBits() {
        Bits random;
        for (int sample = 0; sample < samples && !QTest::currentTestFailed(); ++sample) {
            const uint64_t value = random();
            const uint64_t other = random();
            const uint32_t position = random.below(70);
            const uint32_t length = random.below(70);
            checkFields<std::int32_t>(value, other, position, length);
            checkFields<uint32_t>(value, other, position, length);
            checkFields<std::int64_t>(value, other, position, length);
            checkFields<uint64_t>(value, other, position, length);

            const auto low = static_cast<uint32_t>(value);
            const auto high = static_cast<uint32_t>(value >> 32U);
            KP_SAME_BITS((funnelShift<true, false>(low, high, length)), (value << std::min(length, 32U)) >> 32U, value);
            KP_SAME_BITS((funnelShift<false, true>(low, high, length)), (value >> length % 32) & lowBits(32), value);
        }
    }

    void looksUpEveryTruthTable() {
        for (uint32_t table = 0; table < 256; ++table)
            KP_SAME_BITS(lookUpBits(0xF0F0F0F0U, 0xCCCCCCCCU, 0xAAAAAAAAU, table), table * 0x01010101U, table);
    }

    void roundsLikeTheProcessor() {
        Bits random;
        for (int sample = 0; sample < samples; ++sample) {
            const uint64_t bits = random();
            const double value = std::ldexp(static_cast<double>(static_cast<std::int64_t>(bits)),
                                            static_cast<int>(random.below(360)) - 220);
            for (const Rounding rounding : hostRoundings) {
                KP_SAME_BITS(encodeFloat(f32Format, value, rounding), wordOf(castOnHost<float>(value, rounding)), bits);
                KP_SAME_BITS((Conversion{NumberType::F32, NumberType::S64, rounding}(bits)),
                             wordOf(castOnHost<float>(static_cast<std::int64_t>(bits), rounding)), bits);
                KP_SAME_BITS((Conversion{NumberType::F64, NumberType::U64, rounding}(bits)),
                             std::bit_cast<uint64_t>(castOnHost<double>(static_cast<long double>(bits), rounding)),
                             bits);
            }
            if (!std::isnan(std::bit_cast<double>(bits)))
                KP_SAME_BITS(encodeFloat(f64Format, std::bit_cast<double>(bits), Rounding::Up), bits, bits);
        }
    }

    void roundsBetweenAllNeighboursOfSmallFormats() {
        for (const FloatFormat& format :
             {f16Format, bf16Format, e5m2Format, e4m3Format, e3m2Format, e2m3Format, e2m1Format}) {
            const uint64_t sign = format.signBit();
            for (uint64_t below = 0; below < format.largest(); ++below) {
                const auto value = static_cast<double>(textbookValue(format, below));
                const double middle = (value + static_cast<double>(textbookValue(format, below + 1))) / 2;
                QVERIFY(decodeFloat(format, sign | below) == -value);
                KP_SAME_BITS(encodeFloat(format, value, Rounding::Up), below, below);
                KP_SAME_BITS(encodeFloat(format, middle, Rounding::NearestEven), below + below % 2, below);
                KP_SAME_BITS(encodeFloat(format, middle, Rounding::NearestAway), below + 1, below);
                KP_SAME_BITS(encodeFloat(format, std::nextafter(middle, 0), Rounding::NearestAway), below, below);
                KP_SAME_BITS(encodeFloat(format, -middle, Rounding::Down), sign | (below + 1), below);
                KP_SAME_BITS(encodeFloat(format, -middle, Rounding::TowardZero), sign | below, below);
            }
        }
        QCOMPARE(decodeFloat(e4m3Format, encodeFloat(e4m3Format, 1e9, Rounding::NearestEven)), 448.0);
        QCOMPARE(decodeFloat(f16Format, encodeFloat(f16Format, 1e9, Rounding::Down)), 65504.0);
        QVERIFY(std::isinf(decodeFloat(f16Format, encodeFloat(f16Format, 65520, Rounding::NearestEven))));
    }

    void convertsEveryHalfWithoutBranches() {
        checkShortFormat<Half>();
        checkShortFormat<BFloat>();
    }

    void fusesHalvesWithOneRounding() {
        checkFusedHalves<Half>();
        checkFusedHalves<BFloat>();
        // 17 * 17 lies midway between two bfloat16, so the smallest addend decides.
        QCOMPARE(BFloat::widen(BFloat::narrow(fusedRoundedToOdd(17, 17, 0x1p-133F))), 290.0F);
    }

    void truncatesToIntegersWithSaturation() {
        Bits random;
        for (int sample = 0; sample < samples; ++sample) {
            const uint32_t bits = sample % 2 == 0 ? static_cast<uint32_t>(random()) : random.below(~0U);
            const auto value = std::bit_cast<float>(bits);
            const double number = std::isnan(value) ? 0 : value;
            const auto asSigned = static_cast<std::int32_t>(std::clamp(number, -0x1p31, 0x1p31 - 1));
            const auto asUnsigned = static_cast<uint32_t>(std::clamp(number, 0.0, 0x1p32 - 1));
            KP_SAME_BITS(truncatedTo<std::int32_t>(value), asSigned, bits);
            KP_SAME_BITS(truncatedTo<uint32_t>(value), asUnsigned, bits);
            KP_SAME_BITS((Conversion{NumberType::S32, NumberType::F32, Rounding::TowardZero, true}(bits)),
                         static_cast<uint32_t>(asSigned), bits);
        }
    }

    void tensorSumsAreExactForSmallIntegers() {
        Bits random;
        for (int sample = 0; sample < 1000; ++sample) {
            const auto small = [&] { return static_cast<float>(random.below(513)) - 256; };
            std::vector<std::pair<float, float>> factors(16);
            const float addend = small();
            float exact = addend;
            for (auto& [a, b] : factors) {
                a = small();
                b = small();
                exact += a * b;
            }
            KP_SAME_BITS(wordOf(tensorSum(factors, addend)), wordOf(exact), sample);
        }
    }

    void tensorSumsKeepTwoExtraBitsAndTruncate() {
        const auto repeated = [](std::size_t count, float a, float b) { return std::vector(count, std::pair(a, b)); };
        QVERIFY(tensorSum(repeated(4, 0x1p-12F, 0x1p-13F), 1) == 1 + 0x1p-23F);
        QVERIFY(tensorSum(repeated(3, 0x1p-12F, 0x1p-13F), 1) == 1);
        QVERIFY(tensorSum(repeated(16, 0x1p-13F, 0x1p-13F), 1) == 1);
        QVERIFY(tensorSum(repeated(16, 2047, 2047), 0x1p21F - 4) == 16.0 * 2047 * 2047 + 0x1p21 - 4 - 4);
        QCOMPARE(wordOf(tensorSum(repeated(1, std::numeric_limits<float>::infinity(), 0), 1)), 0x7FFFFFFFU);
    }
};

KP_TEST(NumericsTest)
#include "numerics_test.moc"

#include "core/base/bytes.h"
#include "core/types/kernel.h"
#include "core/types/target.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

#include <cmath>

namespace kp::test {
namespace {

std::uint16_t packedBits(Scalar scalar, double value) {
    std::array<std::uint8_t, 2> stored{};
    storeScalar(scalar, Number::real(value), stored.data());
    return loadRaw<std::uint16_t>(stored.data());
}

double unpackedBits(Scalar scalar, unsigned bits) {
    const auto stored = std::bit_cast<std::array<std::uint8_t, 2>>(static_cast<std::uint16_t>(bits));
    return loadScalar(scalar, stored.data()).toDouble();
}

std::string storedAsText(Scalar scalar, const Number& value) {
    std::array<std::uint8_t, sizeof(Int128)> stored{};
    storeScalar(scalar, value, stored.data());
    return formatScalar(scalar, stored.data());
}

constexpr std::array shortInfinities{std::pair{Scalar::F16, 0x7C00U}, std::pair{Scalar::BF16, 0x7F80U}};

} // namespace

class TypesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void readsShortFloats() {
        QCOMPARE(unpackedBits(Scalar::F16, 0x0001), 0x1p-24);
        QCOMPARE(unpackedBits(Scalar::F16, 0x0400), 0x1p-14);
        QCOMPARE(unpackedBits(Scalar::F16, 0xC248), -3.140625);
        QCOMPARE(unpackedBits(Scalar::F16, 0x7BFF), 65504.0);
        QVERIFY(std::isnan(unpackedBits(Scalar::F16, 0x7C01)));
        for (unsigned bits = 0; bits <= 0xFFFF; ++bits) {
            const double expected = std::bit_cast<float>(bits << 16U);
            const double value = unpackedBits(Scalar::BF16, bits);
            QVERIFY(value == expected || (std::isnan(value) && std::isnan(expected)));
        }
    }

    /// A double just off a midpoint is on it as a float, so this also catches rounding twice.
    void roundsToTheNearestShortFloatAndTiesToEven() {
        for (const auto& [scalar, infinity] : shortInfinities) {
            for (unsigned bits = 0; bits < infinity; ++bits) {
                const double value = unpackedBits(scalar, bits);
                const double step = bits + 1 < infinity ? unpackedBits(scalar, bits + 1) - value
                                                        : value - unpackedBits(scalar, bits - 1);
                const double midpoint = value + step / 2;
                QCOMPARE(packedBits(scalar, value), bits);
                QCOMPARE(packedBits(scalar, -value), bits | 0x8000U);
                QCOMPARE(packedBits(scalar, std::nextafter(midpoint, 0)), bits);
                QCOMPARE(packedBits(scalar, midpoint), bits + bits % 2);
                QCOMPARE(packedBits(scalar, std::nextafter(midpoint, HUGE_VAL)), bits + 1);
            }
            QCOMPARE(packedBits(scalar, 1e300), infinity);
            QCOMPARE(packedBits(scalar, HUGE_VAL), infinity);
            QCOMPARE(packedBits(scalar, 5e-324), 0);
            QVERIFY(std::isnan(unpackedBits(scalar, packedBits(scalar, std::nan("")))));
        }
    }

    void printsShortFloatsSoThatTheyReadBack() {
        QCOMPARE(storedAsText(Scalar::F16, Number::real(0.1)), "0.1");
        for (const auto& [scalar, infinity] : shortInfinities) {
            for (unsigned bits = 0; bits <= infinity; ++bits) {
                const std::string text = storedAsText(scalar, Number::real(unpackedBits(scalar, bits)));
                QCOMPARE(packedBits(scalar, QByteArray::fromStdString(text).toDouble()), bits);
            }
        }
    }

    void keepsTheEndsOfEveryIntegerType() {
        for (const auto& [scalar, name] : enumNames(Scalar{})) {
            if (isFloating(scalar))
                continue;
            for (const Int128 end : {rangeOf(scalar).lowest, rangeOf(scalar).highest}) {
                std::array<std::uint8_t, sizeof(Int128)> stored{};
                requireRepresentable(scalar, Number::integer(end));
                storeScalar(scalar, Number::integer(end), stored.data());
                QVERIFY2(loadScalar(scalar, stored.data()) == Number::integer(end), name.data());
            }
        }
        QCOMPARE(storedAsText(Scalar::U64, Number::integer(-1)), "18446744073709551615");
        QCOMPARE(storedAsText(Scalar::I8, Number::real(-2.9)), "-2");
        QCOMPARE(storedAsText(Scalar::F32, Number::real(0.1)), "0.1");
        QCOMPARE(storedAsText(Scalar::Bool, Number::integer(256)), "true");
    }

    void refusesValuesThatWouldChange() {
        KP_REFUSES(requireRepresentable(Scalar::I8, Number::integer(128)), "holds -128 to 127");
        KP_REFUSES(requireRepresentable(Scalar::U32, Number::integer(-1)), "holds 0 to 4294967295");
        KP_REFUSES(requireRepresentable(Scalar::I32, Number::integer(4), 3), "3-bit field, which holds -4 to 3");
        KP_REFUSES(requireRepresentable(Scalar::I32, Number::real(1.5)), "not a whole number");
        KP_REFUSES(requireRepresentable(Scalar::F16, Number::integer(65520)), "too large for float16");
        KP_REFUSES(requireRepresentable(Scalar::F32, Number::real(1e39)), "too large for float32");
    }

    void readsTargets() {
        for (const char* name : {"sm_75", "sm_90a", "sm_100f", "compute_120"})
            QCOMPARE(Target::parse(name).name(), name);
        QCOMPARE(Target::parse(" 8.6 ").name(), "sm_86");
        for (const char* text : {"", "sm_", "sm_9", "sm_90x", "native", "sm_-90", "sm_99999999999", "1.2.0", "7.55"})
            KP_REFUSES(Target::parse(text), "is not a target");
    }

    void knowsWhereATargetRuns() {
        const auto devicesOf = [](const char* target) {
            std::vector<int> devices{75, 80, 86, 90, 100, 103, 120};
            std::erase_if(devices, [&](int device) { return !Target::parse(target).runsOn(device); });
            return fmt::format("{}", fmt::join(devices, " "));
        };
        QCOMPARE(devicesOf("sm_80"), "80 86");
        QCOMPARE(devicesOf("sm_86"), "86");
        QCOMPARE(devicesOf("compute_90"), "90 100 103 120");
        QCOMPARE(devicesOf("compute_90a"), "90");
        QCOMPARE(devicesOf("compute_100f"), "100 103");
    }

    void spellsTypesAndSizes() {
        const Type matrix = Type::arrayOf(Type::arrayOf(Type::ofScalar(Scalar::F32, "float"), 3), 2);
        QCOMPARE(matrix.name, "float[2][3]");
        QCOMPARE(matrix.size, 24U);
        QCOMPARE(withoutParameterList("apply<int (*)(int)>(void (*)(float))"), "apply<int (*)(int)>");
        QCOMPARE(toString(Dim3{8, 1, 4}), "8, 1, 4");
        QCOMPARE((Dim3{UINT32_MAX, UINT32_MAX, 2}.volume()), UINT64_MAX);
    }
};

KP_TEST(TypesTest)

} // namespace kp::test

#include "types_test.moc"

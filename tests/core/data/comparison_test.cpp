#include "core/data/comparison.h"
#include "core/data/summary.h"
#include "core/data/thumbnail.h"
#include "tests/core/data/data_folder.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

#include <cmath>
#include <random>

using namespace kp;
using namespace kp::test;

/// What is computed where the buffers lie: differences, summaries and thumbnails.
class ComparisonTest : public QObject {
    Q_OBJECT

    static ByteReader readerOf(Bytes bytes) {
        return [bytes = std::move(bytes)](std::uint64_t offset, std::span<std::uint8_t> target) {
            std::copy_n(&bytes.at(offset), target.size(), target.begin());
        };
    }

    static BufferCheck compare(Scalar scalar, std::string_view actual, std::string_view expected,
                               const Tolerance& tolerance = {}) {
        const BufferSpec spec = specOf(ElementType::packed(scalar), actual);
        return compareBuffer(spec, readerOf(contentsOf(spec)), readerOf(Bytes(spec.bytes())),
                             contentsOf(specOf(spec.element, expected)), {tolerance}, {});
    }

    static ValueSource sourceOf(std::string_view text) {
        const BufferSpec spec = specOf(ElementType::packed(Scalar::F32), text);
        return {PictureLayout::ofElements(spec), readerOf(contentsOf(spec))};
    }

private Q_SLOTS:
    void toleranceSuitsTheType() {
        QVERIFY(compare(Scalar::F16, "array([1.502])", "array([1.5])").isRight());
        QVERIFY(!compare(Scalar::F32, "array([1.502])", "array([1.5])").isRight());
        QVERIFY(compare(Scalar::F32, "array([1.50002])", "array([1.5])").isRight());
        QVERIFY(!compare(Scalar::F64, "array([1.50002])", "array([1.5])").isRight());
        QVERIFY(!compare(Scalar::I64, "array([(1<<62) + 1])", "array([1<<62])").isRight());
        QVERIFY(compare(Scalar::U8, "array([101])", "array([100])", {.absolute = 1}).isRight());
        QVERIFY(!compare(Scalar::F32, "array([1.50002])", "array([1.5])", {.relative = 0}).isRight());
    }

    void toleranceFollowsTheSizeOfTheValues() {
        QVERIFY(!compare(Scalar::F32, "full(3, 2e-9)", "full(3, 1e-9)").isRight());
        QVERIFY(compare(Scalar::F32, "array([1.5, 2.5, 1e-7])", "array([1.5, 2.5, 0])").isRight());
        QVERIFY(!compare(Scalar::F32, "array([1e30, 0.5, 0.6])", "array([1e30, 0.5, 0.5])").isRight());
        QVERIFY2(!compare(Scalar::F32, "arange(100001, 100011)", "arange(100000, 100010)").isRight(),
                 "An index that is off by one is wrong.");
    }

    void sentinelsAndOutliersSetNoTolerance() {
        const auto mixed = [](std::string_view large, std::string_view small) {
            return fmt::format("fromfunction(i % 4 ? {} : {}, 4096)", large, small);
        };
        for (const Scalar scalar : {Scalar::BF16, Scalar::F32, Scalar::F64}) {
            for (const char* large :
                 {"-1e9", "3e38", "-9999", "-100", "-1e4 + sin(i)", "1e12 + i * 1e9", "(i % 3 ? 1e20 : -1e30)"}) {
                const std::string expected = mixed(large, "1 + i / 4096.0");
                QVERIFY2(compare(scalar, mixed(large, "0"), expected).differing == 1024, large);
                QVERIFY2(compare(scalar, mixed(large, "(1 + i / 4096.0) * (1 + 1e-11)"), expected).isRight(), large);
            }
        }
        QVERIFY(!compare(Scalar::F32, mixed("-1e9", "0"), mixed("-1e9", "1e-6 + i * 1e-9")).isRight());
        QVERIFY(!compare(Scalar::F32, mixed("-1e9", "1"), mixed("-1e9", "0")).isRight());
        QVERIFY(!compare(Scalar::F32, mixed("-1e9", "100001 + i"), mixed("-1e9", "100000 + i")).isRight());
        QVERIFY(!compare(Scalar::F32, "fromfunction(i == 5 ? 0 : -1e9, 1 << 16)",
                         "fromfunction(i == 5 ? 1.5 : -1e9, 1 << 16)")
                     .isRight());
    }

    void theStartOfAGrowingResultIsChecked() {
        QVERIFY2(
            !compare(Scalar::F32, "fromfunction(i * 0.3, 1 << 16)", "fromfunction((i + 1) * 0.3, 1 << 16)").isRight(),
            "An exclusive scan is no inclusive one.");
        QVERIFY(!compare(Scalar::F32, "fromfunction(i < 32 ? 0 : i * i * 0.7, 1 << 16)",
                         "fromfunction(i * i * 0.7, 1 << 16)")
                     .isRight());
    }

    void whatRemainsOfCancelledTermsIsNotAccused() {
        QVERIFY(
            compare(Scalar::F32, "fromfunction(i % 4 ? 1 : 3e-7, 64)", "fromfunction(i % 4 ? 1 : 1e-8 * sin(i), 64)")
                .isRight());
        QVERIFY(compare(Scalar::F32, "fromfunction(i % 9 ? 1e6 + i * 999 : 0.25, 81)",
                        "fromfunction(i % 9 ? 1e6 + i * 999 : 0, 81)")
                    .isRight());
        QVERIFY(compare(Scalar::F32, "fromfunction(i % 2048 == 7 ? 2048 : 0.02, 4096)",
                        "fromfunction(i % 2048 == 7 ? 2048 : 0, 4096)")
                    .isRight());
        std::mt19937 random(5);
        for (int round = 0; round < 300; ++round) {
            // Sums of terms with random signs: as they are, through a ReLU, or as magnitudes.
            const double scale = std::pow(10.0, round % 13 - 6);
            std::normal_distribution<double> normal(0, scale);
            const BufferSpec spec =
                specOf(ElementType::packed(Scalar::F32), fmt::format("zeros({})", 16 + random() % 500));
            const auto shaped = [&](double sum) {
                return static_cast<float>(round % 3 == 0 ? sum : (round % 3 == 1 ? std::max(sum, 0.0) : std::abs(sum)));
            };
            Bytes actual;
            Bytes expected;
            while (actual.size() < spec.bytes()) {
                const double sum = normal(random);
                appendRaw(expected, shaped(sum));
                appendRaw(actual, shaped(sum + 2e-6 * normal(random)));
            }
            const BufferCheck check = compareBuffer(spec, readerOf(actual), readerOf(actual), expected, {}, {});
            QVERIFY2(check.isRight(), check.describe().c_str());
        }
    }

    void aFewMinifloatsMayTipOver() {
        QVERIFY(compare(Scalar::E4M3, "fromfunction(i == 3 ? 1.125 : 1, 64)", "ones(64)").isRight());
        QVERIFY(!compare(Scalar::E4M3, "fromfunction(i == 3 ? 1.25 : 1, 64)", "ones(64)").isRight());
        QVERIFY(!compare(Scalar::E4M3, "full(64, 1.125)", "ones(64)").isRight());
        QVERIFY(!compare(Scalar::E8M0, "array([1, 2])", "array([1, 1])").isRight());
    }

    void saysHowManyDifferAndWhere() {
        const BufferCheck check = compare(Scalar::F32, "array([[1, 2.5], [0, 4]])", "array([[1, 2], [3, 4]])");
        QCOMPARE(check.differing, 2U);
        QCOMPARE(check.untouched, 1U);
        KP_CONTAINS(check.describe(), "The worst is x[1, 0] = 0, where 3 is expected. The first is x[0, 1].");
    }

    void onlyNaNEqualsNaN() {
        QVERIFY(compare(Scalar::F32, "array([nan, inf])", "array([nan, inf])").isRight());
        QCOMPARE(
            compare(Scalar::F32, "array([9, nan, inf, 1])", "array([1, 1, -inf, nan])", {.absolute = 1e30}).differing,
            3U);
    }

    void aSummaryCountsWhatIsNotFinite() {
        ValueSource source = sourceOf("array([1, nan, 2, -inf, 6, nan])");
        const ValueSummary summary = summarizeValues(source, 5, {});
        QCOMPARE(std::tuple(summary.lowest, summary.highest, summary.mean), std::tuple(1.0, 6.0, 3.0));
        QCOMPARE(std::tuple(summary.finite, summary.nans, summary.infinities), std::tuple(3U, 2U, 1U));
        QCOMPARE(summary.firstNaN.value_or(CellLane()).cell, 1U);
        QCOMPARE(summary.bins, (std::vector<std::uint64_t>{1, 1, 0, 0, 1}));
    }

    void aThumbnailAveragesButKeepsALoneNaN() {
        ValueSource source = sourceOf("fromfunction(i == 70 && j == 3 ? nan : j, 100, 100)");
        const std::vector<double> pixels = makeThumbnail(source, {0, 0, 100, 100, 2, 2}, {});
        QCOMPARE(std::tuple(pixels.at(0), pixels.at(1), pixels.at(3)), std::tuple(24.5, 74.5, 74.5));
        QVERIFY(std::isnan(pixels.at(2)));
        QVERIFY_THROWS_EXCEPTION(Error, makeThumbnail(source, {50, 0, 51, 1, 1, 1}, {}));
    }

    void aQuickLookAtAGigabyteReadsLittle() {
        std::uint64_t bytesRead = 0;
        ValueSource source(PictureLayout::ofElements(specOf(ElementType::packed(Scalar::F32), "zeros(16384, 16384)")),
                           [&](std::uint64_t, std::span<std::uint8_t> target) { bytesRead += target.size(); });
        QCOMPARE(makeThumbnail(source, {0, 0, 16384, 16384, 256, 256, false}, {}).size(), 256U * 256U);
        QVERIFY(bytesRead > 0 && bytesRead <= 40U << 20U);
    }
};

KP_TEST(ComparisonTest)

#include "comparison_test.moc"

#include "core/data/comparison.h"
#include "core/data/summary.h"
#include "core/data/thumbnail.h"
#include "tests/core/data/data_folder.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

#include <cmath>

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
                             contentsOf(specOf(spec.element, expected)), tolerance, {});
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

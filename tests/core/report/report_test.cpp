#include "core/report/profile_table.h"
#include "core/report/result_plots.h"
#include "core/tune/tune_export.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

#include <nlohmann/json.hpp>

using namespace kp;

class ReportTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aProfileHasTotalsAndAverages() {
        const Counts counts{.instructions = 2000, .activeLanes = 33000, .globalLoads = {100, 3200, 400}};
        QCOMPARE(cellOf(counts, ProfileColumn::Instructions).text, "2,000");
        QCOMPARE(cellOf(counts, ProfileColumn::Lanes).text, "16.5");
        QCOMPARE(cellOf(counts, ProfileColumn::Sectors).text, "3,200");
        QCOMPARE(cellOf(counts, ProfileColumn::IdealSectors).text, "400");
        QCOMPARE(cellOf(counts, ProfileColumn::SectorsPerRequest).text, "32 / 4");
        QCOMPARE(cellOf(counts, ProfileColumn::SectorsPerRequest).wastedShare, 0.875);
        QCOMPARE(cellOf(counts, ProfileColumn::Wavefronts).text, "");
        QCOMPARE(compareWithIdeal(counts.globalLoads), "8× the ideal");
        QCOMPARE(compareWithIdeal({100, 401, 400}), "close to the ideal");
    }

    void ticksAreRound() {
        QCOMPARE((Scale{0, 10}.ticksFor(2)), (std::vector<double>{0, 5, 10}));
        QCOMPARE((Scale{1, 1000, true}.ticksFor(4)), (std::vector<double>{1, 10, 100, 1000}));
        QCOMPARE((Scale{.low = -51, .high = 1075, .isBinary = true}.ticksFor(3)), (std::vector<double>{0, 512, 1024}));
    }

    void timesArePlottedInTheUnitOfTheirMedian() {
        const Plot plot = timesPlot(std::vector<double>{3900, 4000, 4000, 4000, 4100});
        QCOMPARE(plot.caption, "Launches by duration, in ms");
        QCOMPARE(plot.traces.back().points.front().x, 4.0);
        QCOMPARE(plot.across.format(4), "4.0");
    }

    void aPlotOfValuesKeepsPeaksAndMarksNaN() {
        const std::array curves{ValueCurve{{1, 9, 2, 3, 4, std::nan("")}}};
        const Plot plot = valuesPlot({.width = 200, .height = 1, .pixelsAcross = 2}, curves);
        QCOMPARE(plot.traces.front().points.front().y, 9.0);
        QCOMPARE(plot.traces.front().floor.front().y, 1.0);
        QCOMPARE(std::ranges::find(plot.traces, PlotColor::NaN, &Trace::color)->points.at(0).x, 149.5);
    }

    void aSweepsJsonIsValidWhateverItsTexts() {
        TuneResult result{.problems = {{.sizes = {{"n", "-2e3"}, {"m", "010"}}, .best = 0}}};
        result.trials = {{.status = TrialStatus::Ok, .note = "a\xFF\"\n", .medianUs = 1.25}};
        const auto exported = nlohmann::json::parse(tuneJson(result));
        QVERIFY(exported["device"].is_null() && exported["stopped"] == false);
        QVERIFY(exported["problems"][0]["sizes"] == nlohmann::json({{"n", -2000}, {"m", "010"}}));
        QVERIFY(exported["best"]["median_us"] == 1.25 && exported["best"]["registers"].is_null());
        QVERIFY(exported["best"]["message"] == "a\uFFFD\"\n");
    }
};

KP_TEST(ReportTest)
#include "report_test.moc"

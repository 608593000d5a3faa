#include "core/device/guard_zones.h"
#include "core/device/sampling.h"
#include "core/device/statistics.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

#include <functional>
#include <numeric>
#include <random>

using namespace kp;

namespace {

constexpr double boostMHz = 2000;

/// A model of a GPU in simulated time, to test the policy. It proves nothing about a real one.
class ModelSource : public SampleSource {
public:
    double cycles = 200'000;
    double noise = 0;
    std::function<double(double milliseconds)> clock = [](double) { return boostMHz; };

    std::vector<double> takeSamples(std::size_t count) override {
        std::vector<double> samples;
        const double megahertz = m_lastClock = clock(m_now);
        for (; count > 0; --count) {
            samples.push_back(cycles / megahertz * (1 + noise * std::uniform_real_distribution(-1.0, 1.0)(m_random)));
            m_now += (samples.back() + 5) / 1000;
        }
        return samples;
    }
    double clockMHz() override { return m_lastClock; }
    double elapsedMilliseconds() override { return m_now; }

private:
    double m_now = 0;
    double m_lastClock = 0;
    std::mt19937 m_random{3};
};

} // namespace

class SamplingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void summarizesByOrder() {
        const Statistics statistics = summarize(std::vector<double>{5, 1, 1000, 3, 4});
        QVERIFY(statistics.minimum == 1 && statistics.lowerQuartile == 3 && statistics.median == 4);
        QVERIFY(statistics.upperQuartile == 5 && statistics.maximum == 1000 && statistics.relativeSpread() == 0.25);
        QCOMPARE(summarize(std::vector<double>{1, 2}).median, 1.5);
        QCOMPARE(summarize(std::vector<double>{7}).medianUncertainty, 0.0);
    }

    void histogramAccountsForEverySample() {
        std::mt19937 random(5);
        for (int round = 0; round < 300; ++round) {
            std::vector<double> samples(1 + random() % 200);
            const auto ticks = 1 + random() % 500;
            for (double& sample : samples)
                sample = 5 + 0.032 * static_cast<double>(random() % ticks) + (random() % 50 == 0 ? 900 : 0);
            const std::size_t mostBins = 1 + random() % 40;
            const Histogram histogram = makeHistogram(samples, mostBins);
            QVERIFY(histogram.binWidth > 0 && !histogram.counts.empty() && histogram.counts.size() <= mostBins);
            QCOMPARE(std::accumulate(histogram.counts.begin(), histogram.counts.end(), histogram.outliers),
                     samples.size());
        }
    }

    void histogramOfACoarseTimerHasNoFalseGaps() {
        std::vector<double> samples{500};
        for (int index = 0; index < 100; ++index)
            samples.push_back(3.2 + 0.032 * (index % 5));
        const Histogram histogram = makeHistogram(samples, 30);
        QVERIFY(histogram.counts == std::vector<std::size_t>(5, 20));
        QCOMPARE(histogram.outliers, 1U);
    }

    void warmUpOutlastsAnIdleClock() {
        ModelSource source;
        source.clock = [](double time) { return time < 60 ? 345 : std::min(boostMHz, 345 + 20 * (time - 60)); };
        const Timing timing = sampleUntilStable(source, boostMHz, {});
        QVERIFY(timing.stopReason == StopReason::Stable);
        QVERIFY(summarize(timing.samplesUs).maximum < 102.1);
        QCOMPARE(timing.clockMHz, boostMHz);
    }

    void settlesBelowTheBoostClockToo() {
        ModelSource source;
        source.clock = [](double) { return 1000; };
        const Timing timing = sampleUntilStable(source, boostMHz, {});
        QVERIFY(timing.stopReason == StopReason::Stable && timing.throttledSamples == 0);
        QCOMPARE(summarize(timing.samplesUs).median, 200.0);
    }

    void dropsThrottledSamples() {
        ModelSource source;
        source.clock = [](double time) { return time > 20 && time < 35 ? 1000 : boostMHz; };
        const Timing timing = sampleUntilStable(source, boostMHz, {});
        QVERIFY(timing.throttledSamples > 0);
        QCOMPARE(summarize(timing.samplesUs).maximum, 100.0);
        KP_CONTAINS(describeMethod(timing), "taken while throttled");

        ModelSource hot;
        hot.clock = [](double time) { return time > 10 ? 1000 : boostMHz; };
        const Timing always = sampleUntilStable(hot, boostMHz, {});
        QVERIFY(always.clockMHz == 1000 && summarize(always.samplesUs).median == 200);
    }

    void noiseTakesMoreSamplesUpToTheBudget() {
        const auto sampleWith = [](double noise, double cycles) {
            ModelSource source;
            source.noise = noise;
            source.cycles = cycles;
            return sampleUntilStable(source, boostMHz, {});
        };
        const Timing noisy = sampleWith(0.15, 200'000);
        QVERIFY(noisy.stopReason == StopReason::Stable);
        QVERIFY(noisy.samplesUs.size() > 4 * sampleWith(0, 200'000).samplesUs.size());
        QVERIFY(std::abs(summarize(noisy.samplesUs).median - 100) < 1);
        QVERIFY(sampleWith(0.9, 200'000).stopReason == StopReason::TimeBudget);
        QVERIFY(sampleWith(0.9, 20'000).stopReason == StopReason::SampleLimit);
        QCOMPARE(sampleWith(0, 1e10).samplesUs.size(), 1U);
    }

    void stopsWhenAsked() {
        ModelSource source;
        std::stop_source stop;
        stop.request_stop();
        KP_REFUSES(sampleUntilStable(source, boostMHz, stop.get_token()), "Stopped");
    }

    void guardZoneNamesTheElementsWritten() {
        const BufferSpec buffer{
            .name = "y", .element = ElementType::of(Type::ofScalar(Scalar::F64, "double")), .shape = {10}};
        const auto afterWriting = [&](GuardSide side, std::initializer_list<std::size_t> bytes) {
            Bytes zone = guardPattern(buffer, side);
            for (const std::size_t at : bytes)
                zone.at(at) ^= 1U;
            return checkGuardZone(buffer, side, zone).value_or(Finding{.message = "untouched"}).message;
        };
        QCOMPARE(afterWriting(GuardSide::After, {}), "untouched");
        QCOMPARE(afterWriting(GuardSide::After, {0, 7}),
                 "The kernel wrote past the end of y: y[10], but y has 10 elements.");
        KP_CONTAINS(afterWriting(GuardSide::After, {8, 31}), "y[11] to y[13], but");
        KP_CONTAINS(afterWriting(GuardSide::After, {0, guardZoneBytes - 1}), "y[10] to y[8201] and perhaps beyond");
        KP_CONTAINS(afterWriting(GuardSide::Before, {guardZoneBytes - 9, guardZoneBytes - 8}),
                    "before the start of y: y[-2] to y[-1]");
    }
};

KP_TEST(SamplingTest)
#include "sampling_test.moc"

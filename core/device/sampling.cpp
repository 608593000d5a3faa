#include "core/device/sampling.h"

#include "core/base/error.h"
#include "core/device/statistics.h"

#include <algorithm>
#include <cmath>

#include <numeric>
#include <random>

namespace kp {
namespace {

constexpr double batchMilliseconds = 5;
constexpr std::size_t largestBatch = 256;

constexpr double shortestWarmUpMilliseconds = 10;
/// An idle clock is steady too, so one below the boost clock must hold for this long to count as settled.
constexpr double steadyClockMilliseconds = 100;
constexpr double longestWarmUpMilliseconds = 1000;
constexpr double clockTolerance = 0.02;
constexpr double throttledFraction = 0.75;

constexpr double shortestSamplingMilliseconds = 40;
constexpr double longestSamplingMilliseconds = 1000;
constexpr std::size_t fewestStableSamples = 30;
constexpr double briefMilliseconds = 3;
constexpr std::size_t fewestBriefSamples = 7;
constexpr std::size_t mostSamples = 20'000;
constexpr double wantedPrecision = 0.005;
/// Half a tick of the GPU's timer: no number of samples resolves a median more finely.
constexpr double timerResolutionUs = 0.017;

class Sampler {
public:
    Sampler(SampleSource& source, const std::stop_token& stop) : m_source(source), m_stop(stop) {}

    void warmUp(double boostClockMHz) {
        const double start = now();
        double steadySince = start;
        for (;;) {
            m_timing.warmUpLaunches += takeBatch().size();
            const double clock = m_source.clockMHz();
            if (std::abs(clock - m_timing.clockMHz) > clockTolerance * clock) {
                m_timing.clockMHz = clock;
                steadySince = now();
            }
            const bool isBoosted = clock >= (1 - clockTolerance) * boostClockMHz;
            if ((isBoosted && now() - start >= shortestWarmUpMilliseconds) ||
                now() - steadySince >= steadyClockMilliseconds || now() - start >= longestWarmUpMilliseconds)
                return;
        }
    }

    Timing sample() {
        const double start = now();
        std::vector<double> throttled;
        std::vector<double> clocks;
        double throttledClock = 0;
        for (std::optional<StopReason> reason; !reason; m_timing.stopReason = reason.value_or(StopReason::Stable)) {
            const std::vector<double> batch = takeBatch();
            const double clock = m_source.clockMHz();
            const bool isThrottled = clock < throttledFraction * m_timing.clockMHz;
            std::vector<double>& kept = isThrottled ? throttled : m_timing.samplesUs;
            kept.insert(kept.end(), batch.begin(), batch.end());
            if (isThrottled)
                throttledClock = clock;
            else
                clocks.push_back(clock);
            reason = reasonToStop(now() - start);
        }
        if (m_timing.samplesUs.empty()) { // The lower clock is then simply the clock that this kernel runs at.
            m_timing.samplesUs = std::exchange(throttled, {});
            clocks = {throttledClock};
        }
        m_timing.throttledSamples = throttled.size();
        m_timing.clockMHz = summarize(clocks).median;
        return m_timing;
    }

    Timing sampleBriefly(const BriefTiming& brief) {
        const double start = now();
        std::vector<double>& samples = m_timing.samplesUs;
        for (m_batchSize = 2; samples.size() < fewestBriefSamples || now() - start < briefMilliseconds;) {
            const std::vector<double> batch = takeBatch();
            samples.insert(samples.end(), batch.begin(), batch.end());
            m_batchSize = std::min<std::size_t>(m_batchSize, fewestStableSamples);
            if (brief.giveUpAboveUs && *std::min_element(samples.begin(), samples.end()) > *brief.giveUpAboveUs) {
                m_timing.stopReason = StopReason::ClearlySlower;
                break;
            }
            if (samples.size() >= fewestStableSamples || now() - start >= longestSamplingMilliseconds)
                break;
        }
        m_timing.clockMHz = m_source.clockMHz();
        return m_timing;
    }

private:
    double now() { return m_source.elapsedMilliseconds(); }

    /// Batches stay short, so that a stop is prompt and a time-out still refers to about one launch.
    std::vector<double> takeBatch() {
        if (m_stop.stop_requested())
            throw cancelled();
        const double start = now();
        std::vector<double> batch = m_source.takeSamples(m_batchSize);
        const double perLaunch = std::max(now() - start, 1e-3) / static_cast<double>(batch.size());
        m_batchSize = std::clamp<std::size_t>(static_cast<std::size_t>(batchMilliseconds / perLaunch), 1, largestBatch);
        return batch;
    }

    std::optional<StopReason> reasonToStop(double milliseconds) const {
        const std::vector<double>& samples = m_timing.samplesUs;
        if (milliseconds >= shortestSamplingMilliseconds && samples.size() >= fewestStableSamples) {
            const Statistics statistics = summarize(samples);
            if (statistics.medianUncertainty <= std::max(wantedPrecision * statistics.median, timerResolutionUs))
                return StopReason::Stable;
        }
        if (samples.size() >= mostSamples)
            return StopReason::SampleLimit;
        if (milliseconds >= longestSamplingMilliseconds)
            return StopReason::TimeBudget;
        return std::nullopt;
    }

    SampleSource& m_source;
    const std::stop_token& m_stop;
    Timing m_timing;
    std::size_t m_batchSize = 1;
};

} // namespace

Timing sampleUntilStable(SampleSource& source, double boostClockMHz, const std::stop_token& stop) {
    Sampler sampler(source, stop);
    sampler.warmUp(boostClockMHz);
    return sampler.sample();
}

Timing sampleBriefly(SampleSource& source, const BriefTiming& brief, bool isWarm, double boostClockMHz,
                     const std::stop_token& stop) {
    Sampler sampler(source, stop);
    if (!isWarm)
        sampler.warmUp(boostClockMHz);
    return sampler.sampleBriefly(brief);
}

std::vector<std::vector<double>> sampleInTurns(std::span<SampleSource* const> sources, double boostClockMHz,
                                               const std::stop_token& stop) {
    constexpr std::size_t fewestRounds = 10; // Fewer than 8 give no 99% interval at all.
    constexpr std::size_t mostRounds = 40;
    constexpr double enoughMilliseconds = 400;
    constexpr double turnUs = 1000;
    SampleSource& first = *sources.front();
    Sampler(first, stop).warmUp(boostClockMHz);

    std::vector<std::size_t> order(sources.size());
    std::iota(order.begin(), order.end(), 0);
    std::vector<std::vector<double>> times(sources.size());
    std::mt19937 random(1); // NOLINT(cert-msc51-cpp): the order need only be unrelated to the GPU's moods.
    const double usual = std::max(summarize(first.takeSamples(1)).median, 1.0);
    const auto perTurn = static_cast<std::size_t>(std::clamp(turnUs / usual, 1.0, 16.0));
    const double start = first.elapsedMilliseconds();
    for (std::size_t round = 0;
         round < fewestRounds || (round < mostRounds && first.elapsedMilliseconds() - start < enoughMilliseconds);
         ++round) {
        std::shuffle(order.begin(), order.end(), random);
        for (const std::size_t index : order) {
            throwIfStopped(stop);
            // The first launch finds the caches as the other kernel left them, which a long one does not notice.
            std::vector<double> samples = sources[index]->takeSamples(perTurn + (usual < 10 * turnUs ? 1 : 0));
            samples.erase(samples.begin(), samples.begin() + (samples.size() > 1 ? 1 : 0));
            const Statistics turn = summarize(samples);
            // Unlike the median, this does not jump by a whole tick of the timer.
            times[index].push_back((turn.lowerQuartile + turn.median + turn.upperQuartile) / 3);
        }
    }
    return times;
}

} // namespace kp

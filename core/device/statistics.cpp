#include "core/device/statistics.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace kp {
namespace {

std::vector<double> sorted(std::span<const double> samples) {
    std::vector<double> copy(samples.begin(), samples.end());
    std::sort(copy.begin(), copy.end());
    return copy;
}

double quantile(const std::vector<double>& ordered, double fraction) {
    const double position = std::clamp(fraction, 0.0, 1.0) * static_cast<double>(ordered.size() - 1);
    const auto below = static_cast<std::size_t>(position);
    return std::lerp(ordered[below], ordered[std::min(below + 1, ordered.size() - 1)], position - std::floor(position));
}

/// The usual gap between neighbouring distinct values. For a coarse timer that is its tick; a single one may be off
/// by a nanosecond, so the smallest gap would mislead.
double tickOf(const std::vector<double>& ordered) {
    constexpr double jitter = 0.0015;
    std::vector<double> gaps;
    for (std::size_t index = 1; index < ordered.size(); ++index) {
        if (ordered[index] - ordered[index - 1] > jitter)
            gaps.push_back(ordered[index] - ordered[index - 1]);
    }
    return gaps.empty() ? 0 : quantile(sorted(gaps), 0.25);
}

} // namespace

Statistics summarize(std::span<const double> samples) {
    const std::vector<double> ordered = sorted(samples);
    // How many samples fall below the true median is binomial, with a deviation of sqrt(n) / 2.
    const double reach = 1.96 / (2 * std::sqrt(static_cast<double>(ordered.size())));
    return {.minimum = ordered.front(),
            .lowerQuartile = quantile(ordered, 0.25),
            .median = quantile(ordered, 0.5),
            .upperQuartile = quantile(ordered, 0.75),
            .maximum = ordered.back(),
            .medianUncertainty = (quantile(ordered, 0.5 + reach) - quantile(ordered, 0.5 - reach)) / 2};
}

std::string Speedup::headline() const {
    if (verdict == Verdict::TooClose)
        return "too close to call";
    const double factor = std::max(ratio, 1 / ratio);
    return fmt::format("{:.{}f}\u00D7 {}", factor, factor < 1.02 ? 3 : 2, nameOf(verdict));
}

std::string Speedup::interval() const {
    const bool isTurned = verdict == Verdict::Slower;
    return fmt::format("{0:.{2}f}\u00D7 to {1:.{2}f}\u00D7", isTurned ? 1 / high : low, isTurned ? 1 / low : high,
                       high / low < 1.02 ? 3 : 2);
}

Speedup judgeSpeedup(std::span<const double> roundsUs, std::span<const double> baselineRoundsUs) {
    constexpr double leastShare = 0.005;
    constexpr double timerTickUs = 0.032;
    const std::size_t rounds = std::min(roundsUs.size(), baselineRoundsUs.size());
    std::vector<double> ratios(rounds);
    for (std::size_t round = 0; round < rounds; ++round)
        ratios[round] = std::max(baselineRoundsUs[round], timerTickUs) / std::max(roundsUs[round], timerTickUs);
    std::sort(ratios.begin(), ratios.end());

    // The sign test: how many ratios may lie on the far side of the true median, with a chance of 0.5% at each end.
    std::size_t outside = 0;
    double term = std::pow(0.5, rounds);
    const bool areEnough = term <= 0.005;
    for (double tail = term; areEnough; ++outside) {
        term *= static_cast<double>(rounds - outside) / static_cast<double>(outside + 1);
        tail += term;
        if (tail > 0.005)
            break;
    }
    Speedup speedup{.ratio = quantile(ratios, 0.5),
                    .low = ratios[outside],
                    .high = ratios[rounds - 1 - outside],
                    .medianUs = summarize(roundsUs).median,
                    .baselineMedianUs = summarize(baselineRoundsUs).median,
                    .rounds = rounds};
    const double margin = 1 + std::max(leastShare, timerTickUs / std::max(speedup.medianUs, timerTickUs));
    if (areEnough && speedup.low > margin)
        speedup.verdict = Speedup::Verdict::Faster;
    else if (areEnough && speedup.high < 1 / margin)
        speedup.verdict = Speedup::Verdict::Slower;
    return speedup;
}

Histogram makeHistogram(std::span<const double> samples, std::size_t mostBins) {
    if (samples.empty() || mostBins == 0)
        return {};
    std::vector<double> ordered = sorted(samples);
    const double core = quantile(ordered, 0.9) - ordered.front();
    const double fence = quantile(ordered, 0.9) + std::max(2 * core, quantile(ordered, 0.5) / 50);
    const auto outliers = std::erase_if(ordered, [&](double sample) { return sample > fence; });

    const double range = ordered.back() - ordered.front();
    const double tick = std::max(tickOf(ordered), range > 0 ? 0.001 : std::max(ordered.front() / 100, 0.001));
    const double width = tick * std::ceil((range / tick + 1) / static_cast<double>(mostBins));
    Histogram histogram{.start = ordered.front() - tick / 2, .binWidth = width, .outliers = outliers};
    for (const double sample : ordered) {
        const auto bin = std::min(static_cast<std::size_t>((sample - histogram.start) / width), mostBins - 1);
        histogram.counts.resize(bin + 1);
        ++histogram.counts[bin];
    }
    return histogram;
}

} // namespace kp

#pragma once

#include "core/device/timing.h"

#include <span>
#include <stop_token>

namespace kp {

/// A kernel that is ready to be timed. The policy below knows nothing of CUDA, so that it can be tested anywhere.
class SampleSource {
public:
    virtual ~SampleSource() = default;

    /// Launches up to `count` times, and at least once, each on fresh inputs. Gives the durations in microseconds.
    virtual std::vector<double> takeSamples(std::size_t count) = 0;
    virtual double clockMHz() = 0;
    /// Wall time since any fixed moment.
    virtual double elapsedMilliseconds() = 0;
};

/// Warms up until the clock has settled, then samples until the median is known to 0.5% or a second has passed.
/// Fills all of the Timing but the method and the state of L2. Throws Error when asked to stop.
Timing sampleUntilStable(SampleSource& source, double boostClockMHz, const std::stop_token& stop);

/// A few milliseconds of samples. `isWarm` says that the GPU has just been busy, and needs no warming up.
Timing sampleBriefly(SampleSource& source, const BriefTiming& brief, bool isWarm, double boostClockMHz,
                     const std::stop_token& stop);

/// Times the sources in rounds, in each of which they take their turns in a random order, so that a drift of the
/// clock or the temperature falls on all alike. Gives a time for each source and round.
std::vector<std::vector<double>> sampleInTurns(std::span<SampleSource* const> sources, double boostClockMHz,
                                               const std::stop_token& stop);

} // namespace kp

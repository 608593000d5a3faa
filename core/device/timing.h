#pragma once

#include "core/base/members.h"
#include "core/device/run_result.h"

namespace kp {

enum class TimingMethod {
    Cupti,  ///< The kernel's own start and end, as the GPU recorded them.
    Events, ///< Events round the kernel behind a held stream, which add a few microseconds.
};

constexpr auto enumNames(TimingMethod /*tag*/) {
    return EnumNames<TimingMethod, 2>{{{TimingMethod::Cupti, "cupti"}, {TimingMethod::Events, "events"}}};
}

enum class L2State { Warm, Cold };

constexpr auto enumNames(L2State /*tag*/) {
    return EnumNames<L2State, 2>{{{L2State::Warm, "warm"}, {L2State::Cold, "cold"}}};
}

enum class StopReason { Stable, TimeBudget, SampleLimit, ClearlySlower };

constexpr auto enumNames(StopReason /*tag*/) {
    using enum StopReason;
    return EnumNames<StopReason, 4>{{{Stable, "stable"},
                                     {TimeBudget, "time-budget"},
                                     {SampleLimit, "sample-limit"},
                                     {ClearlySlower, "clearly-slower"}}};
}

/// For one candidate among many: a few samples, taken soon after those of the one before.
struct BriefTiming {
    std::optional<double> giveUpAboveUs; ///< It stops at once where even its fastest launch takes longer.

    bool operator==(const BriefTiming&) const = default;
};
KP_MEMBERS(BriefTiming, giveUpAboveUs)

struct TimingOptions {
    TimingMethod method = TimingMethod::Cupti; ///< Events take over where CUPTI does not work.
    L2State l2 = L2State::Warm;
    std::optional<BriefTiming> brief;

    bool operator==(const TimingOptions&) const = default;
};
KP_MEMBERS(TimingOptions, method, l2, brief)

struct Timing {
    TimingMethod method = TimingMethod::Cupti;
    std::string fallbackReason; ///< Why the method is not the one asked for.
    L2State l2 = L2State::Warm;
    std::vector<double> samplesUs; ///< In the order taken; never empty.
    StopReason stopReason = StopReason::Stable;
    std::size_t warmUpLaunches = 0;
    std::size_t throttledSamples = 0; ///< Dropped, because the clock had fallen.
    double clockMHz = 0;
    /// Of a chain: the median of each step, with all its launches together. A sample is the sum over the steps.
    std::vector<double> stepsUs;
};
KP_MEMBERS(Timing, method, fallbackReason, l2, samplesUs, stopReason, warmUpLaunches, throttledSamples, clockMHz,
           stepsUs)

/// Has the one or the other: a kernel that survived one launch can fault in a later one.
struct TimingResult {
    std::optional<Timing> timing;
    std::optional<Finding> failure;
};
KP_MEMBERS(TimingResult, timing, failure)

/// Of several runs that took turns. It has the times or the failure.
struct RaceResult {
    std::vector<std::vector<double>> roundsUs; ///< For each run, a time for each round.
    std::optional<Finding> failure;
};
KP_MEMBERS(RaceResult, roundsUs, failure)

/// What simple kernels reach on a GPU, per second. 0 for what it lacks.
struct Ceilings {
    double memoryBytes = 0;
    double l2Bytes = 0;
    double singleFlops = 0;
    double doubleFlops = 0;
    double tensorFlops = 0; ///< Of half-precision mma.sync.
};
KP_MEMBERS(Ceilings, memoryBytes, l2Bytes, singleFlops, doubleFlops, tensorFlops)

/// A sentence or two: the method, the state of L2, the clock, and why sampling stopped.
std::string describeMethod(const Timing& timing);

} // namespace kp

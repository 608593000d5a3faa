#pragma once

#include "core/device/counters.h"
#include "core/predict/bound.h"
#include "core/ptx/outline.h"

#include <stop_token>

namespace kp {

struct Environment;
struct Run;

struct StallShare {
    std::string reason; ///< As the GPU and Nsight Compute name it.
    double share = 0;   ///< Of all samples.

    /// What a warp in that state waits for: "global memory".
    std::string awaited() const;
};

struct LineStalls {
    SourceLine place; ///< Of the instruction that waits, not of the one that it waits for.
    double share = 0;
    std::vector<StallShare> reasons; ///< The largest first.
};

/// What a GPU's counters say of a run's launch, or of its longest step.
struct CounterReport {
    std::size_t step = 0;
    std::vector<CounterValue> values;
    Diagnosis diagnosis;
    std::vector<StallShare> stalls; ///< The largest first.
    std::vector<LineStalls> lines;  ///< Likewise.
    std::string stallProblem;       ///< Why there are no stalls, or no lines.
};

/// "L1 and shared memory".
std::string_view titleOf(Counter counter);

/// The run is timed, and the readings are of its step `step`. Throws Error for a stop.
CounterReport explainCounters(const Environment& environment, const Run& run, std::size_t step,
                              const CounterReadings& readings, const std::stop_token& stop);

} // namespace kp

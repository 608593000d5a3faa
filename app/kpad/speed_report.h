#pragma once

#include "app/kpad/report.h"
#include "core/run/run.h"

namespace kp::cli {

// The parts of a report that say whether a kernel is faster, and what bounds it.

void reportBaseline(const BaselineComparison& comparison, Report& report);
void reportRoofline(const Roofline& roofline, Report& report);
/// Reports why there are none, where the run has `countersProblem`.
void reportCounters(const Run& run, Report& report);

/// All that is predicted stays within this object, so that no script takes it for a measurement.
Json predictionJson(const PredictedRun& predicted);
/// As lines of text. `run` gives the names of its steps.
std::string describePrediction(const PredictedRun& predicted, const RunRequest& run, bool showsRoofline);

} // namespace kp::cli

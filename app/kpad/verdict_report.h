#pragma once

#include "app/kpad/report.h"
#include "core/run/roofline.h"

namespace kp::cli {

// The parts of `kpad run`'s report that say whether the kernel is right, and whether it is faster.

/// Fails the report for a wrong result.
void reportChecks(const Run& run, Report& report);
void reportBaseline(const BaselineComparison& comparison, Report& report);
void reportRoofline(const Roofline& roofline, Report& report);

} // namespace kp::cli

#pragma once

#include "app/kpad/report.h"
#include "core/compile/build.h"
#include "core/device/run_result.h"
#include "core/program/program.h"
#include "core/run/run.h"

namespace kp::cli {

/// All that a simulated launch adds to the report, but for its findings. Nothing for a GPU's.
void reportSimulation(const Run& run, Report& report);
void reportSimulation(const ProgramRun& run, const ProgramRequest& request, Report& report);

} // namespace kp::cli

#pragma once

#include "app/kpad/report.h"
#include "core/program/program.h"

namespace kp::cli {

/// The launches and the copies of `kpad exec`. The text has each with `listsAll`, and otherwise the sums of those that
/// a GPU has timed.
void reportProgramSteps(const ProgramRun& run, bool listsAll, Report& report);

} // namespace kp::cli

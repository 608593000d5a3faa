#pragma once

#include "app/kpad/report.h"
#include "core/run/run.h"

namespace kp::cli {

/// Says whether the kernel is right, and fails the report for a wrong result.
void reportChecks(const Run& run, Report& report);

} // namespace kp::cli

#pragma once

#include "app/kpad/arguments.h"
#include "app/kpad/report.h"

namespace kp::cli {

// Each fills the report, and throws Error for bad input or something missing.
void execute(const CompileCommand& command, Report& report);
void execute(const RunCommand& command, Report& report);
void execute(const TuneCommand& command, Report& report);
void execute(const HistoryCommand& command, Report& report);
void execute(const CacheCommand& command, Report& report);
void execute(const PrecompileCommand& command, Report& report);
void execute(const InspectCommand& command, Report& report);
void execute(const OccupancyCommand& command, Report& report);
void execute(const DoctorCommand& command, Report& report);

} // namespace kp::cli

#pragma once

#include "app/kpad/arguments.h"
#include "app/kpad/report.h"
#include "core/worker/environment.h"

namespace kp::cli {

// Each fills the report, and throws Error for bad input or something missing.
void execute(const CompileCommand& command, Report& report);
void execute(const RunCommand& command, Report& report);
void execute(const TraceCommand& command, Report& report);
void execute(const PredictCommand& command, Report& report);
void execute(const CompareCommand& command, Report& report);
void execute(const ExportCommand& command, Report& report);
void execute(const ServeCommand& command, Report& report);
void execute(const ExecCommand& command, Report& report);
void execute(const TuneCommand& command, Report& report);
void execute(const HistoryCommand& command, Report& report);
void execute(const CacheCommand& command, Report& report);
void execute(const PrecompileCommand& command, Report& report);
void execute(const InspectCommand& command, Report& report);
void execute(const OccupancyCommand& command, Report& report);
void execute(const LessonCommand& command, Report& report);
void execute(const GradeCommand& command, Report& report);
void execute(const DeviceCommand& command, Report& report);
void execute(const DoctorCommand& command, Report& report);

/// Carries out the command that `parse` gives, prints its report, and gives the exit status.
int runCommand(bool isJson, const std::function<Command()>& parse);

/// The machine's, with what a remote device says going to standard error.
Environment talkingEnvironment();

} // namespace kp::cli

#pragma once

#include "core/analysis/inspect/inspection.h"
#include "core/project/history.h"
#include "core/run/run.h"

namespace kp {

RunInputs inputsOf(const RunRequest& run);

/// Adds the run to the history, and gives its id. Throws Error where the history cannot be written.
std::int64_t recordRun(const Environment& environment, const Run& run);

/// Adds the prediction of a run that is in the history already, and has one. Throws Error likewise.
void recordPrediction(const Environment& environment, const Run& run);

/// "≈ 92 µs on the H100 with n=4096".
std::string describe(const RecordedPrediction& prediction);

/// `like`, with the project, the kernel and the build of an earlier run. That is the very build that ran, where the
/// history has it for this target, and is otherwise compiled from the stored files and no others. Throws Error.
RunRequest recallRun(BuildFlow& builds, History& history, const RunRecord& record, RunRequest like,
                     const std::stop_token& stop);

struct RunComparison {
    std::vector<Difference> facts; ///< Kernel, device, shape, verdict, time and resources.
    /// The source, each header and the settings, with the whole text of each side.
    std::vector<Difference> texts;
};

RunComparison compareRuns(History& history, std::int64_t left, std::int64_t right);

/// Writes the source, the headers and a project into a folder that is new or empty, and gives the project's path.
/// Throws Error otherwise.
fs::path restoreRun(RunInputs inputs, const fs::path& folder);

} // namespace kp

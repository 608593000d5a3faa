#include "core/run/nsight.h"

#include "core/base/limits.h"
#include "core/base/scratch_folder.h"
#include "core/base/text.h"
#include "core/base/tool_run.h"
#include "core/gpu/service_kernels.h"
#include "core/project/project_file.h"
#include "core/run/run_history.h"

namespace kp {

namespace {

/// With the texts that were compiled, saved or not, and with no reference that would run too.
fs::path writeProject(const RunRequest& run, const fs::path& folder) {
    RunInputs inputs = inputsOf(run);
    inputs.project.launches[run.kernel.name].check = {};
    if (!inputs.files.empty())
        return restoreRun(std::move(inputs), folder / "project");
    saveProject(inputs.project, folder / "binary.kpad");
    return folder / "binary.kpad";
}

} // namespace

bool canUseNsight(const Environment& environment, const DeviceInfo& device) {
    return environment.toolkit.nsightCompute && device.can.measureTime && device.id.host.empty();
}

void requireNsightReportName(const fs::path& file) {
    if (file.extension() != ".ncu-rep")
        throw badInput("{} must end in .ncu-rep.", quote(file.string()));
}

void writeNsightReport(const Environment& environment, const RunRequest& run, const fs::path& file,
                       const std::stop_token& stop) {
    constexpr std::size_t mostLaunches = 16;
    constexpr int timeoutSeconds = 600; // Nsight Compute repeats each launch about 40 times.
    requireNsightReportName(file);
    if (!canUseNsight(environment, run.device))
        throw missing("That needs a GPU of this machine, and Nsight Compute's ncu in the toolkit or on the PATH.");
    const ScratchFolder scratch;
    const fs::path report = scratch.path() / "launch.ncu-rep";
    // clang-format off
    const ToolResult result = runTool(
        {environment.toolkit.nsightCompute.value(), "--set", "full", "--import-source", "yes", "--clock-control", "none",
         "--cache-control", run.input.project.timing.l2 == L2State::Warm ? "none" : "all", "--target-processes", "all",
         "--kernel-name", fmt::format("regex:^(?!{})", ServiceKernels::namePrefix),
         "--launch-count", std::to_string(std::min(run.plan().calls.size(), mostLaunches)), "--export", report,
         environment.workerCommand.front(), "run", writeProject(run, scratch.path()), "--device", run.device.id.text(),
         "--no-timing", "--no-history", "--no-cache", "--trust-options", "--timeout", std::to_string(timeoutSeconds)},
        {.stop = stop});
    // clang-format on
    if (std::error_code absent; !fs::exists(report, absent))
        throw systemFailure("Nsight Compute wrote no report.\n{}", trim(result.output));
    writeFileAtomically(file, asBytes(readFile(report, limits::binaryImageBytes)));
}

} // namespace kp

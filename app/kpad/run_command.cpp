#include "app/kpad/build_step.h"
#include "app/kpad/commands.h"
#include "app/kpad/launch_step.h"
#include "app/kpad/progress_line.h"
#include "app/kpad/run_report.h"
#include "app/kpad/simulation_report.h"
#include "app/kpad/verdict_report.h"
#include "core/compile/kernel_list.h"
#include "core/machine/binary_build.h"
#include "core/report/run_page.h"
#include "core/run/run_history.h"
#include <algorithm>

namespace kp::cli {

namespace {

std::string binaryHeadline(const Build& build) {
    return fmt::format("{}: {} for {} ({})", build.sourcePath.filename().string(),
                       build.cubin.empty() ? "PTX" : "CUBIN", build.target.name(), build.compiler);
}

void previewWrittenBuffers(RunFlow& runs, const LaunchPlan& plan, const RunResult& result, Report& report) {
    constexpr std::uint64_t mostElements = 6;
    for (std::size_t index = 0; index < plan.buffers.size() && !report.isJson(); ++index) {
        const BufferSpec& buffer = plan.buffers[index];
        if (result.isBufferWritten.at(index))
            reportPreview(buffer, runs.readElements(index, 0, std::min(buffer.elementCount(), mostElements)), report);
    }
}

CheckedRun launchWithProgress(RunFlow& runs, const PreparedRun& run, RunOptions options) {
    ProgressLine progress;
    options.onProgress = [&](double fraction) {
        progress.show(fmt::format("Simulating: {:3.0f}% of the blocks", 100 * fraction));
    };
    return launchAndCheck(runs, run, options);
}

std::string hintAfter(const RunResult& result, const DeviceInfo& device) {
    const Finding& last = result.findings.back();
    if (!device.isSimulator())
        return last.file.empty() ? "To find the line, repeat the run with --device cpu --check." : "";
    const bool hasTimedOut = std::ranges::count(result.findings, FindingKind::TimedOut, &Finding::kind) > 0;
    if (!hasTimedOut || !result.simulation || result.simulation->blocksRun == 0)
        return {};
    return fmt::format("Raise --timeout, or run part of the grid with --sample-blocks {}.",
                       (result.simulation->blocksRun + 1) / 2);
}

TimingResult timeLaunch(RunFlow& runs, const PreparedRun& run, Report& report) {
    TimingResult timed = runs.measure(run.input.project.timing);
    if (timed.timing)
        reportTiming(*timed.timing, *run.planned, report);
    if (timed.failure) {
        report["verdict"] = nameOf(RunVerdict::Failed);
        reportFindings({&*timed.failure, 1}, {}, report);
    }
    return timed;
}

void showRoofline(const RunCommand& command, RunFlow& runs, const PreparedRun& run, const Timing& timing,
                  Report& report) {
    if (!command.showsRoofline && !command.measuresCeilings)
        return;
    if (const auto roofline =
            placeOnRoofline(ceilingsOf(runs, run.device, command.measuresCeilings), run, run.planned->work, timing))
        reportRoofline(*roofline, report);
    else
        reportWarning("A run that moves no bytes has no place on a roofline. Say how many it moves with --bytes.",
                      report);
}

/// A history that cannot be written does not spoil the run, unless a pin was asked for.
void record(const RunCommand& command, const Environment& environment, const FinishedRun& finished, Report& report) {
    try {
        const std::int64_t id = recordRun(environment, finished);
        report["history_id"] = id;
        if (command.pins) {
            History(environment.historyFile).setPinned(id, true);
            narrate(report, fmt::format("Pinned as run {}.", id));
        }
    } catch (const Error& error) {
        if (command.pins)
            throw;
        narrate(report, fmt::format("The run is not in the history. {}", error.what()));
    }
}

} // namespace

void execute(const RunCommand& command, Report& report) {
    startRunReport(report);
    if (!command.page.empty())
        requirePageName(command.page);
    LaunchStep step(command);
    const BuildResult built = step.builds.build(step.input, step.target());
    reportBuild(built, report);
    if (!built.build)
        return;
    const Build& build = *built.build;
    narrate(report, isBinaryBuild(build) ? binaryHeadline(build) : buildHeadline(built));

    const Kernel& kernel = findKernel(build.kernels, step.input.project.kernel);
    step.adopt(build, kernel, step.input.project, report);
    PreparedRun run = prepareRun(step.input, built.build, kernel, {});
    const std::vector<Save> saves = parseSaves(command.saves, run.planned->plan);
    const CompletedSetup completed = completedSetupFor(run.input.project, run.kernel);
    reportPlan(run.kernel, completed.setup, *run.planned, report);
    reportSite(build, run.kernel, completed.fromSite, report);

    const std::vector<DeviceInfo>& devices = step.chooseDevices(report);
    if (devices.size() > 1)
        throw badInput("A run takes one device. Only 'kpad tune' spreads over several.");
    run.device = devices.front();
    const RunOptions options{step.simulation,
                             step.simulation.checks ? step.builds.buildDebugTwin(step.input, build) : nullptr};
    const CheckedRun checked = launchWithProgress(step.runs, run, options);
    const RunResult& result = checked.result;
    reportLaunch(result, report);
    if (result.isCompleted) {
        previewWrittenBuffers(step.runs, run.planned->plan, result, report);
        saveBuffers(step.runs, saves, report);
    }
    if (run.device.isSimulator())
        reportSimulation(result, planForDevice(run, options).simulation, build, report);
    reportChecks(checked, report);

    FinishedRun finished{run, checked};
    if (!result.findings.empty())
        reportFindings(result.findings, hintAfter(result, run.device), report);
    else if (!run.device.isSimulator() && !command.skipsTiming)
        finished.timing = timeLaunch(step.runs, run, report);
    else if (command.launch.baseline || command.showsRoofline || command.measuresCeilings)
        reportWarning("A baseline and a roofline need a timed run on a GPU.", report);
    std::optional<BaselineComparison> baseline;
    // Before the record, so that --pin does not change what `pinned` means.
    if (finished.timing && finished.timing->timing) {
        baseline = compareWithBaseline(step.runs, run);
        if (baseline)
            reportBaseline(*baseline, report);
        showRoofline(command, step.runs, run, *finished.timing->timing, report);
    }
    if (!command.page.empty())
        exportRunPage(step.runs, finished, baseline, command.page);
    if (!command.skipsHistory)
        record(command, step.runs.environment(), finished, report);
}

} // namespace kp::cli

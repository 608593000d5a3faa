#include "app/kpad/build_step.h"
#include "app/kpad/commands.h"
#include "app/kpad/launch_step.h"
#include "app/kpad/progress_line.h"
#include "app/kpad/run_report.h"
#include "app/kpad/simulation_report.h"
#include "app/kpad/speed_report.h"
#include "app/kpad/verdict_report.h"
#include "core/base/text.h"
#include "core/compile/kernel_list.h"
#include "core/machine/binary_build.h"
#include "core/project/project_file.h"
#include "core/report/outside_files.h"
#include "core/report/run_page.h"
#include "core/run/guesses.h"
#include "core/run/nsight.h"
#include "core/run/run_history.h"
#include "core/source/main_function.h"
#include <algorithm>

namespace kp::cli {

namespace {

std::string binaryHeadline(const Build& build) {
    return fmt::format("{}: {} for {} ({})", build.sourcePath.filename().string(),
                       build.cubin.empty() ? "PTX" : "CUBIN", build.target.name(), build.compiler);
}

void reportWrittenBuffers(RunFlow& runs, const LaunchPlan& plan, const RunResult& result, Report& report) {
    constexpr std::uint64_t mostElements = 6;
    for (std::size_t index = 0; index < plan.buffers.size(); ++index) {
        const BufferSpec& buffer = plan.buffers[index];
        if (!result.isBufferWritten.at(index))
            continue;
        report["written"].push_back(buffer.name);
        if (!report.isJson())
            reportPreview(buffer, runs.readElements(index, 0, std::min(buffer.elementCount(), mostElements)), report);
    }
}

std::string hintAfter(const RunResult& result, const DeviceInfo& device) {
    const Finding& last = result.findings.back();
    if (!device.can.observeThreads)
        return last.file.empty() ? "To find the line, repeat the run with --device cpu --check." : "";
    const bool hasTimedOut = std::ranges::count(result.findings, FindingKind::TimedOut, &Finding::kind) > 0;
    if (!hasTimedOut || !result.simulation || result.simulation->blocksRun == 0)
        return {};
    return fmt::format("Raise --timeout, or run part of the grid with --sample-blocks {}.",
                       (result.simulation->blocksRun + 1) / 2);
}

/// Before the findings and the checks, so that nobody hunts a bug that the guess made.
void reportGuesses(const Run& run, Report& report) {
    const std::vector<FieldId> fields = guessesBehind(run);
    report["guessed"] = fieldsJson(fields);
    if (fields.empty())
        return;
    std::vector<std::string> options;
    for (const FieldId& id : fields) {
        const bool hasOption = id.field != SetupField::Step && id.field != SetupField::Reference;
        const std::string option(hasOption ? settingOf(id.field).option.name : "a project file");
        if (std::ranges::count(options, option) == 0)
            options.push_back(option);
    }
    const std::string recording = fmt::format(", or record the launch from the program: kpad exec {} --record N -o DIR",
                                              run.build->sourcePath.filename().string());
    narrate(report, fmt::format("{}\n  Give the true values ({}){}", describeGuesses(fields), join(options, ", "),
                                definesMain(run.build->source) ? recording : "."));
}

void showRoofline(const RunCommand& command, RunFlow& runs, const Run& run, Report& report) {
    if (!command.showsRoofline && !command.measuresCeilings)
        return;
    if (const auto roofline = placeOnRoofline(ceilingsOf(runs, run.device, command.measuresCeilings), run,
                                              run.planned->work, run.timing.value()))
        reportRoofline(*roofline, report);
    else
        reportWarning("A run that moves no bytes has no place on a roofline. Say how many it moves with --bytes.",
                      report);
}

bool asksForPrediction(const RunCommand& command) {
    return command.gpu || command.launch.text(SetupField::PredictAt);
}

/// A prediction takes far longer than a small simulation, so it is made only for a question about speed.
bool asksForSpeed(const RunCommand& command, const Run& run) {
    return asksForPrediction(command) || command.showsRoofline || command.measuresCeilings || command.readsCounters ||
           !run.planned->steps.front().setup.check.baseline.empty();
}

void reportPredicted(const RunCommand& command, const Run& run, Report& report) {
    if (run.predicted) {
        report["prediction"] = predictionJson(*run.predicted);
        narrate(report, describePrediction(*run.predicted, run,
                                           !run.timing && (command.showsRoofline || command.measuresCeilings)));
    } else if (run.predictionProblem && asksForPrediction(command)) {
        report.fail(*run.predictionProblem);
    } else if (run.predictionProblem) {
        reportWarning(fmt::format("There is no prediction. {}", run.predictionProblem->what()), report);
    } else if (run.isPredictable() && !command.skipsTiming) {
        narrate(report, "To predict its time on a GPU, add --gpu h100, or another model.");
    }
}

void reportSpeed(const RunCommand& command, RunFlow& runs, const Run& run, Report& report) {
    if (run.timing) {
        reportTiming(*run.timing, *run.planned, report);
        if (run.hasGuessedBytes())
            narrate(report, "  The bytes are a guess: each buffer once. If the kernel moves others, give --bytes.");
        if (run.speedup)
            reportBaseline(*run.speedup, report);
        showRoofline(command, runs, run, report);
        reportCounters(run, report);
    } else if (command.readsCounters) {
        reportWarning("Only a GPU has counters, so the model explains the time instead.", report);
    } else if (command.skipsTiming && command.launch.text(SetupField::Baseline)) {
        reportWarning("A baseline needs a timed run.", report);
    }
    reportPredicted(command, run, report);
    if (!command.nsightReport.empty()) {
        writeNsightReport(runs.environment(), run, absolutePath(command.nsightReport));
        narrate(report, fmt::format("Open Nsight Compute's report with: ncu-ui {}", singleLine(command.nsightReport)));
    } else if (run.counters && canUseNsight(runs.environment(), run.device)) {
        narrate(report, "To see the same launch in Nsight Compute, add --nsight FILE.ncu-rep.");
    }
}

/// Tells each step's outcome as soon as it is known.
Run executeAndTell(const RunCommand& command, LaunchStep& step, Report& report) {
    RunRequest request = step.request();
    request.timed = command.skipsTiming ? Timed::Never : Timed::AgainstBaseline;
    request.isRecorded = !command.skipsHistory;
    request.readsCounters = command.readsCounters;
    std::vector<Save> saves;
    std::optional<ProgressLine> progress(std::in_place);

    RunEvents events;
    events.onBuilt = [&](const BuildResult& built) {
        reportBuild(built, report);
        if (built.build)
            narrate(report, isBinaryBuild(*built.build) ? binaryHeadline(*built.build) : buildHeadline(built));
    };
    events.onKernel = [&](const Build& build, const Kernel& kernel, Project& project) {
        step.adopt(build, kernel, project, report);
        if (project.kernel.empty() && build.kernels.size() > 1)
            reportDiagnostic({.severity = Severity::Note,
                              .message = fmt::format("the source launches {}. To run another of its {}, use --kernel.",
                                                     kernel.label(), counted(build.kernels.size(), "kernel"))},
                             report);
        if (!isProjectFile(command.build.file) && definesMain(build.source))
            reportDiagnostic({.severity = Severity::Note,
                              .message = fmt::format("{} has a main(), which 'kpad run' does not run. To run the whole "
                                                     "program on its own data, use 'kpad exec'.",
                                                     build.sourcePath.filename().string())},
                             report);
    };
    events.onPlanned = [&](const Run& run) {
        saves = parseSaves(command.saves, run.plan());
        reportPlan(run.kernel, run.planned->steps.front().setup, *run.planned, report);
        reportOrigins(run, report);
        if (step.chooseDevices(report).size() > 1)
            throw badInput("A run takes one device. Only 'kpad tune' spreads over several.");
    };
    events.onProgress = [&](double fraction) {
        progress->show(fmt::format("Simulating: {:3.0f}% of the blocks", 100 * fraction));
    };
    events.onChecked = [&](Run& run) {
        if (asksForSpeed(command, run))
            run.predictedGpu = step.gpu;
        progress.reset();
        reportLaunch(run.result, report);
        if (run.hasBuffers)
            reportWrittenBuffers(step.runs, run.plan(), run.result, report);
        saveBuffers(step.runs, run, saves, command.savesAnyway, report);
        if (run.comparedWith)
            reportReference(*run.comparedWith, report);
        reportGuesses(run, report);
        reportSimulation(run, report);
        reportHints(run.result.hints, report);
        reportChecks(run, report);
    };
    return kp::execute({step.builds, step.runs}, std::move(request), events);
}

/// A history that cannot be written does not spoil the run, unless a pin was asked for.
void reportRecord(const RunCommand& command, const Environment& environment, const Run& run, Report& report) {
    if (run.historyProblem && command.pins)
        throw Error(*run.historyProblem);
    if (run.historyProblem)
        narrate(report, fmt::format("The run is not in the history. {}", run.historyProblem->what()));
    if (!run.historyId)
        return;
    report["history_id"] = *run.historyId;
    if (command.pins) {
        History(environment.historyFile).setPinned(*run.historyId, true);
        narrate(report, fmt::format("Pinned as run {}.", *run.historyId));
    }
}

void writePage(const RunCommand& command, LaunchStep& step, Run run, Report& report) {
    if (!isProjectFile(command.build.file)) // The current folder may be far more than the project.
        relocate(run.input.project, run.input.project.sourcePath.parent_path());
    // To name a data file on the command line is to ask for it. The project's own may be a stranger's choice.
    std::vector<fs::path> allowed = dataFilesOf(run.input.project, run.kernel.name);
    for (const fs::path& file : dataFilesOf(step.input.project, run.kernel.name))
        std::erase(allowed, file);
    const std::vector<fs::path> leftOut =
        exportRunPage(step.runs, run, command.page, command.pageHoldsAll ? outsideFilesOf(run) : allowed);
    if (!leftOut.empty())
        narrate(report,
                fmt::format(
                    "The page leaves out {} from outside the project, such as {}. Add --html-all to put everything in.",
                    counted(leftOut.size(), "file"), leftOut.front().string()));
}

void reportOutcome(const RunCommand& command, LaunchStep& step, const Run& run, Report& report) {
    RunFlow& runs = step.runs;
    report["verdict"] = nameOf(run.verdict());
    if (!run.result.findings.empty())
        reportFindings(run.result.findings, hintAfter(run.result, run.device), report, &run);
    if (run.result.findings.empty() || run.predicted) // As after a simulation that took too long.
        reportSpeed(command, runs, run, report);
    reportRecord(command, runs.environment(), run, report);
    if (!command.page.empty())
        writePage(command, step, run, report);
    if (run.baselineProblem && (run.timing || asksForPrediction(command)))
        report.fail(*run.baselineProblem);
    else if (run.baselineProblem)
        reportWarning(run.baselineProblem->what(), report);
}

} // namespace

void execute(const RunCommand& command, Report& report) {
    startRunReport(report);
    if (!command.page.empty())
        requirePageName(command.page);
    if (!command.nsightReport.empty())
        requireNsightReportName(command.nsightReport);
    if (command.skipsTiming && asksForPrediction(command))
        throw badInput("--no-timing leaves no time to predict. Leave it out.");
    LaunchStep step(command);
    try {
        reportOutcome(command, step, executeAndTell(command, step, report), report);
    } catch (const BuildFailed&) { // reportBuild() has failed the report.
    }
}

} // namespace kp::cli

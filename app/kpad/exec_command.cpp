#include "app/kpad/build_step.h"
#include "app/kpad/commands.h"
#include "app/kpad/launch_arguments.h"
#include "app/kpad/program_report.h"
#include "app/kpad/progress_line.h"
#include "app/kpad/run_report.h"
#include "app/kpad/simulation_report.h"
#include "core/base/limits.h"
#include "core/base/scratch_folder.h"
#include "core/base/text.h"
#include "core/base/this_process.h"
#include "core/machine/device_choice.h"
#include "core/program/confinement.h"
#include "core/program/program_run.h"

#include <mutex>
#include <ranges>
#include <unistd.h>

namespace kp::cli {
namespace {

/// Of each stream, in the JSON.
constexpr std::uint64_t mostOutputBytes = 64U << 20U;

/// The first option given that only the simulator has; empty without one.
std::string_view simulatorOptionOf(const ExecCommand& command) {
    if (command.simulator.checks || command.simulator.profiles)
        return command.simulator.checks ? "--check" : "--profile";
    return command.gpuModel.empty() ? "" : "--gpu";
}

DeviceInfo deviceOfProgram(const ExecCommand& command, RunFlow& runs, Report& report) {
    const std::string_view option = simulatorOptionOf(command);
    const bool isAutomatic = toLower(trim(command.device)) == "auto";
    const std::vector<DeviceInfo> devices = findDevices(runs, isAutomatic && !option.empty() ? "cpu" : command.device);
    if (devices.size() > 1 || command.build.targets.size() > 1)
        throw badInput("A program takes one device and one target.");
    if (!option.empty() && !devices.front().can.observeThreads) {
        throw badInput("{} works only on the simulator, but --device is {}. Leave --device out, or make it cpu.",
                       option, quote(command.device));
    }
    reportDevice(devices.front(), isAutomatic && option.empty(), report);
    return devices.front();
}

ProgramRequest programRequestFor(const ExecCommand& command, DeviceInfo device) {
    const SimulatorArguments& simulator = command.simulator;
    ProgramRequest request{
        .sources = {.usesCache = !command.build.skipsCache},
        .arguments = command.arguments,
        .device = std::move(device),
        .gpuModel = command.gpuModel,
        .simulation = {simulator.checks, simulator.profiles,
                       static_cast<unsigned>(parseCount("--threads", simulator.threads, limits::simulatorThreads))},
        .workingFolder = fs::current_path(),
        .timeoutSeconds = command.timeoutSeconds};
    std::ranges::transform(command.files, std::back_inserter(request.sources.files),
                           [](const std::string& file) { return absolutePath(file); });
    applyOptions(command.build, request.sources.options);
    if (!command.build.targets.empty())
        request.sources.target = Target::parse(command.build.targets.front());
    if (command.timeoutSeconds)
        validateTimeout(*command.timeoutSeconds);
    if (command.recordedLaunch)
        request.record = {parseCount("--record", command.recordedLaunch, UINT64_MAX),
                          absolutePath(command.projectFolder)};
    return request;
}

/// As in the window, a confined program sees its own folder. The current one may hold what is none of its business.
void confineTo(const ScratchFolder& scratch, const Report& report, ProgramRequest& request) {
    request.scratchFolder = scratch.path();
    request.workingFolder = request.sources.files.front().parent_path();
    // Its output goes through a pipe, to be counted.
    request.isInteractive = !report.isJson() && ::isatty(STDOUT_FILENO) != 0;
}

/// Keeps the folder if the program left anything there.
void reportWrittenFiles(ScratchFolder& scratch, Report& report) {
    constexpr std::size_t mostNamed = 10;
    const std::vector<fs::path> files = filesWrittenIn(scratch.path());
    if (files.empty())
        return;
    const fs::path folder = scratch.release();
    report["scratch_folder"] = folder.string();
    for (const fs::path& file : files)
        report["files"].push_back(file.string());
    narrate(report, fmt::format("The program wrote {} in {}:", counted(files.size(), "file"), folder.string()));
    for (const fs::path& file : files | std::views::take(mostNamed))
        narrate(report, "  " + singleLine(file.lexically_relative(folder).string()));
    if (files.size() > mostNamed)
        narrate(report, fmt::format("  and {} more", files.size() - mostNamed));
}

/// Shows how far a slow launch has come, and clears that before the program can print again.
class LaunchProgress {
public:
    void show(const ProgramLaunch& launch, double fraction) {
        const std::lock_guard lock(m_mutex);
        const std::string text = fmt::format("Simulating launch {}, of {}: {:3.0f}% of the blocks", launch.number,
                                             shortKernelName(launch.kernel), 100 * fraction);
        (m_line ? *m_line : m_line.emplace()).show(text);
        // A log cannot rewrite a line, so it gets one now and then.
        constexpr double loggedEveryMilliseconds = 30'000;
        if (!m_sinceLogged)
            m_sinceLogged.emplace();
        if (!isStandardErrorTerminal() && m_sinceLogged->milliseconds() > loggedEveryMilliseconds) {
            m_sinceLogged.emplace();
            Report::tell(text);
        }
    }

    void clear() {
        const std::lock_guard lock(m_mutex);
        m_line.reset();
    }

private:
    std::mutex m_mutex;
    std::optional<ProgressLine> m_line;
    std::optional<Stopwatch> m_sinceLogged;
};

void reportEnding(const ProgramRun& run, const ProcessEnding& ending, Report& report) {
    report["exit_code"] = ending.status;
    report["cached"] = run.wasBuildCached;
    if (run.recordedProject) {
        report["project"] = run.recordedProject->string();
        narrate(report, fmt::format("The launch is recorded as {}.", run.recordedProject->string()));
    }
    reportHints(run.hints, report);
    if (!run.findings.empty())
        reportFindings(run.findings, "", report);
    else if (!ending.signal.empty())
        report.fail(ExitStatus::KernelAtFault, fmt::format("The program ended with a signal: {}.", ending.signal));
    else if (ending.status != 0)
        report.fail(ExitStatus::KernelAtFault, fmt::format("The program exited with status {}.", ending.status));
}

} // namespace

void execute(const ExecCommand& command, Report& report) {
    for (const char* list : {"diagnostics", "findings", "hints", "launches", "copies", "files"})
        report[list] = Json::array();
    for (const char* field : {"device", "host", "exit_code", "cached", "launch_count", "profile", "lines_not_run",
                              "project", "scratch_folder"})
        report[field] = nullptr;
    report["output"] = report["errors"] = "";
    RunFlow runs(talkingEnvironment());
    ProgramRequest request = programRequestFor(command, deviceOfProgram(command, runs, report));
    std::optional<ScratchFolder> scratch;
    if (command.isConfined)
        confineTo(scratch.emplace(), report, request);

    const FileDescriptor output = FileDescriptor::anonymousFile();
    const FileDescriptor errors = FileDescriptor::anonymousFile();
    const ChildStreams streams = report.isJson() ? ChildStreams{0, output.get(), errors.get()} : ChildStreams();
    LaunchProgress progress;
    std::vector<Finding> findingsSoFar;
    const ProgramEvents events{
        .onDiagnostic = [&](const Diagnostic& each) { reportDiagnostic(each, report); },
        .onStep = [&](const ProgramStep& /*step*/) { progress.clear(); },
        .onFindings = [&](const std::vector<Finding>& findings) { findingsSoFar = findings; },
        .onProgress = [&](const ProgramLaunch& launch, double fraction) { progress.show(launch, fraction); }};
    const InterruptWatch interrupts;
    const auto reportOutput = [&] {
        progress.clear();
        report["output"] = output.readAt(0, std::min<std::uint64_t>(output.fileSize(), mostOutputBytes));
        report["errors"] = errors.readAt(0, std::min<std::uint64_t>(errors.fileSize(), mostOutputBytes));
        report["output_truncated"] = std::max(output.fileSize(), errors.fileSize()) > mostOutputBytes;
    };
    ProgramRun run;
    try {
        run = runProgram(runs, request, streams, events, interrupts.token());
    } catch (const Error&) { // What it printed before a stop is not lost, and neither are its findings and files.
        reportOutput();
        if (!findingsSoFar.empty())
            reportFindings(findingsSoFar, "", report);
        if (scratch)
            reportWrittenFiles(*scratch, report);
        throw;
    }
    reportOutput();
    if (!run.ending)
        return report.fail(ExitStatus::KernelAtFault, "The program did not build.");
    if (scratch)
        reportWrittenFiles(*scratch, report);
    reportProgramSteps(run, command.listsSteps, report);
    reportSimulation(run, request, report);
    reportEnding(run, *run.ending, report);
}

} // namespace kp::cli

#include "app/kpad/build_step.h"
#include "app/kpad/commands.h"
#include "app/kpad/run_report.h"
#include "core/base/text.h"
#include "core/base/this_process.h"
#include "core/machine/device_choice.h"
#include "core/program/program_run.h"

namespace kp::cli {
namespace {

/// Of each stream, in the JSON.
constexpr std::uint64_t mostOutputBytes = 64U << 20U;

ProgramRequest programRequestFor(const ExecCommand& command, RunFlow& runs) {
    const bool wantsSimulator = command.checks && toLower(trim(command.device)) == "auto";
    const std::vector<DeviceInfo> devices = findDevices(runs, wantsSimulator ? "cpu" : command.device);
    if (devices.size() > 1 || command.build.targets.size() > 1)
        throw badInput("A program takes one device and one target.");
    const DeviceInfo& device = devices.front();
    if (command.checks && !device.can.observeThreads)
        throw badInput("--check works only on the simulator, but --device is {}. Leave --device out, or make it cpu.",
                       quote(command.device));
    ProgramRequest request{.arguments = command.arguments, .device = device, .simulation = {.checks = command.checks}};
    std::ranges::transform(command.files, std::back_inserter(request.sources.files),
                           [](const std::string& file) { return absolutePath(file); });
    applyOptions(command.build, request.sources.options);
    request.sources.target =
        command.build.targets.empty() ? Target{device.capability} : Target::parse(command.build.targets.front());
    return request;
}

Json launchesJson(const std::vector<ProgramLaunch>& launches) {
    Json list = Json::array();
    for (const ProgramLaunch& launch : launches) {
        list.push_back({{"kernel", launch.kernel},
                        {"file", launch.place.file},
                        {"line", launch.place.line},
                        {"grid", dimensionsJson(launch.grid)},
                        {"block", dimensionsJson(launch.block)}});
    }
    return list;
}

void reportEnding(const ProgramRun& run, Report& report) {
    if (!run.ending)
        return report.fail(ExitStatus::KernelAtFault, "The program did not build.");
    report["exit_code"] = run.ending->status;
    if (run.launches)
        report["launches"] = launchesJson(*run.launches);
    const std::string crash =
        run.ending->signal.empty() ? "" : fmt::format("The program ended with a signal: {}.", run.ending->signal);
    if (!run.findings.empty())
        reportFindings(run.findings, crash, report);
    else if (run.ending->status != 0)
        report.fail(ExitStatus::KernelAtFault,
                    crash.empty() ? fmt::format("The program exited with status {}.", run.ending->status) : crash);
}

} // namespace

void execute(const ExecCommand& command, Report& report) {
    for (const char* list : {"diagnostics", "findings"})
        report[list] = Json::array();
    for (const char* field : {"device", "host", "exit_code", "launches"})
        report[field] = nullptr;
    report["output"] = report["errors"] = "";
    RunFlow runs(talkingEnvironment());
    ProgramRequest request = programRequestFor(command, runs);
    reportDevice(request.device, !command.checks && toLower(trim(command.device)) == "auto", report);

    const FileDescriptor output = FileDescriptor::anonymousFile();
    const FileDescriptor errors = FileDescriptor::anonymousFile();
    if (report.isJson())
        request.streams = {.output = output.get(), .errors = errors.get()};
    const InterruptWatch interrupts;
    const ProgramRun run = runProgram(
        runs, request, [&](const Diagnostic& each) { reportDiagnostic(each, report); }, interrupts.token());
    report["output"] = output.readAt(0, std::min<std::uint64_t>(output.fileSize(), mostOutputBytes));
    report["errors"] = errors.readAt(0, std::min<std::uint64_t>(errors.fileSize(), mostOutputBytes));
    report["output_truncated"] = std::max(output.fileSize(), errors.fileSize()) > mostOutputBytes;
    reportEnding(run, report);
}

} // namespace kp::cli

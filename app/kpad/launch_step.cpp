#include "app/kpad/launch_step.h"

#include "app/kpad/build_step.h"
#include "app/kpad/commands.h"
#include "app/kpad/launch_arguments.h"
#include "app/kpad/run_report.h"
#include "core/base/text.h"
#include "core/cache/binary_file.h"
#include "core/data/buffer_file.h"
#include "core/machine/binary_build.h"
#include "core/machine/device_choice.h"
#include <algorithm>

namespace kp::cli {

std::shared_ptr<SharedWorkers> SharedWorkers::get() {
    static std::weak_ptr<SharedWorkers> held;
    std::shared_ptr<SharedWorkers> workers = held.lock();
    if (!workers)
        held = workers = std::make_shared<SharedWorkers>();
    return workers;
}

LaunchStep::LaunchStep(const LaunchCommand& command)
    : simulation(simulationOptionsFor(command)),
      gpu(concerning("--gpu", [&] { return gpuToPredict(command.gpu.value_or("")); })),
      input(buildInputFor(command.build)), m_command(command) {
    const bool isSimulated = needsSimulator(command);
    try {
        std::optional<std::vector<DeviceInfo>>& automatic = workers->automaticDevices;
        if (toLower(trim(command.device)) != "auto")
            m_devices = findDevices(runs, command.device);
        else if (isSimulated)
            m_devices = findDevices(runs, "cpu");
        else
            m_devices = automatic ? *automatic : automatic.emplace(findDevices(runs, command.device));
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::Missing)
            throw;
        m_absence = error;
    }
    if (const auto member = FileMember::parse(command.launch.text(SetupField::Reference).value_or("")))
        input.trustedOptions.push_back(consentFor({absolutePath(member->file), member->name}, input.project));
    if (isBinaryFile(input.project.sourcePath)) // There, --kernel 'scale<float,4>' picks an instance and asks for none.
        input.project.build.instances.clear();
    else if (command.gpu && command.build.targets.empty())
        input.project.targets = {Target{gpu.profile.capability}};
}

Target LaunchStep::target() const {
    return targetToRun(input.project, request().device);
}

RunRequest LaunchStep::request() const {
    return {
        .input = input, .device = m_devices.empty() ? simulatorInfo() : m_devices.front(), .simulation = simulation};
}

void LaunchStep::adopt(const Build& build, const Kernel& kernel, Project& project, Report& report) const {
    const LaunchArguments& arguments = m_command.launch;
    if (const auto signature = arguments.text(SetupField::Signature)) {
        if (!isBinaryBuild(build))
            throw badInput("--signature is for a CUBIN, PTX or fatbin. A source has its own types.");
        project.launches[kernel.name].signature = *signature;
    }
    if (const std::string guess = describeGuessedTypes(project, build, kernel); !guess.empty())
        reportWarning(guess + " Give the true ones with --signature.", report);
    const Kernel typed = kernelToLaunch(project, kernel);
    applyLaunchArguments(arguments, typed, project);
    for (std::string& warning : describeUnusedSettings(project, build, typed))
        reportWarning(std::move(warning), report);
}

std::optional<RunRequest> LaunchStep::plan(Report& report) {
    RunRequest run = request();
    RunEvents events;
    events.onBuilt = [&](const BuildResult& built) {
        reportBuild(built, report);
        if (std::string& kernel = run.input.project.kernel;
            prefersFirstKernel && kernel.empty() && built.build && !built.build->kernels.empty())
            kernel = built.build->kernels.front().name;
    };
    events.onKernel = [&](const Build& build, const Kernel& kernel, Project& project) {
        adopt(build, kernel, project, report);
    };
    try {
        buildAndPlan(builds, run, events);
    } catch (const BuildFailed&) {
        return std::nullopt;
    }
    reportPlan(run.kernel, run.planned->steps.front().setup, *run.planned, report);
    reportOrigins(run, report);
    return run;
}

const std::vector<DeviceInfo>& LaunchStep::chooseDevices(Report& report) const {
    if (m_absence)
        throw Error(*m_absence);
    const DeviceInfo& device = m_devices.front();
    reportDevice(device, !needsSimulator(m_command), report);
    return m_devices;
}

std::vector<Save> parseSaves(const Words& texts, const LaunchPlan& plan) {
    std::vector<Save> saves;
    for (const std::string& text : texts) {
        const NamedText save = parseAssignment("--save", text);
        const std::size_t buffer = concerning("--save", [&] { return findBuffer(plan.buffers, save.name); });
        requireSavable(plan.buffers[buffer], save.text);
        const fs::path file = absolutePath(save.text);
        if (std::ranges::count(saves, file, &Save::file) > 0)
            throw badInput("--save names {} twice.", quote(save.text));
        saves.push_back({buffer, file});
    }
    return saves;
}

void saveBuffers(RunFlow& runs, const Run& run, std::span<const Save> saves, bool isForced, Report& report) {
    const bool mayReplace = isForced || (run.verdict() != RunVerdict::Failed && run.verdict() != RunVerdict::Wrong);
    for (const Save& save : saves) {
        const std::string name = save.file.filename().string();
        if (!run.hasBuffers)
            reportWarning(fmt::format("{} was not written, because the kernel did not finish.", name), report);
        else if (std::error_code ignored; !mayReplace && fs::exists(save.file, ignored))
            reportWarning(
                fmt::format("{} was kept as it is, because this run is not right. To replace it, add --save-anyway.",
                            name),
                report);
        else if (const std::string remark = runs.saveBuffer(save.buffer, save.file); !remark.empty())
            reportWarning(fmt::format("{}: {}", name, remark), report);
    }
}

} // namespace kp::cli

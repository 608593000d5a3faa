#include "app/kpad/commands.h"
#include "core/base/text.h"
#include "core/base/this_process.h"
#include "core/machine/device_choice.h"
#include "core/remote/portable.h"
#include "core/run/gpu_probes.h"

namespace kp::cli {

namespace {

void list(const Environment& environment, Report& report) {
    Json& devices = report["devices"] = Json::array();
    std::vector<std::vector<std::string>> rows;
    const auto add = [&](const std::string& name, const char* kind, const std::string& description) {
        devices.push_back({{"name", name}, {"kind", kind}, {"description", description}});
        rows.push_back({name, description});
    };
    for (const DeviceInfo& gpu : RunFlow(environment).listDevices().gpus)
        add(gpu.id.text(), "gpu", gpu.name);
    add("cpu", "cpu", simulatorInfo().name);
    const RemoteDevices remotes(environment.devicesFile);
    for (const RemoteDevice& remote : remotes.all())
        add(remote.name, "remote", remote.describe());
    report.print(formatTable(rows));
}

void test(const Environment& environment, const std::string& name, Report& report, const std::stop_token& stop) {
    const DeviceList found = RunFlow(environment).listDevicesOf(name, stop);
    report["gpus"] = Json::array();
    for (const DeviceInfo& gpu : found.gpus) {
        report["gpus"].push_back({{"device", gpu.id.text()},
                                  {"name", gpu.name},
                                  {"arch", fmt::format("sm_{}", gpu.capability)},
                                  {"memory_bytes", gpu.memoryBytes}});
        report.print(fmt::format("{}  {}", gpu.id.text(), singleLine(gpu.name)));
    }
    const auto isUsable = [](const DeviceInfo& gpu) { return gpu.obstacle.empty(); };
    if (const auto unusable = std::ranges::find_if_not(found.gpus, isUsable); unusable != found.gpus.end())
        report.fail(ExitStatus::Missing, singleLine(unusable->obstacle));
    if (found.gpus.empty())
        report.print(fmt::format("{0} answers, but has no GPU. {1} {0}:cpu simulates one there.", name,
                                 singleLine(found.problem)));
}

RemoteDevice deviceFrom(const DeviceCommand& command) {
    RemoteDevice device{command.name, command.sshHost, command.program, splitCommand(command.commandLine)};
    if (command.sshHost.empty() && command.commandLine.empty())
        device.sshHost = command.name;
    device.waitSeconds = command.waitSeconds.value_or(device.waitSeconds);
    return device;
}

void measure(const DeviceCommand& command, const Environment& environment, Report& report,
             const std::stop_token& stop) {
    if (!toLower(command.profile).ends_with(".json"))
        throw badInput("{} must end in .json.", quote(command.profile));
    BuildFlow builds(environment);
    RunFlow runs(environment);
    const GpuProfile profile = measureGpu({builds, runs}, findDevices(runs, command.device).front(), stop);
    writeFileAtomically(absolutePath(command.profile), asBytes(formatGpuProfile(profile)));
    report["profile"] = absolutePath(command.profile).string();
    report.print(fmt::format("Measured the {0} into {1}. On any machine, 'kpad predict --gpu {1}' now predicts for it.",
                             profile.name, command.profile));
}

} // namespace

Environment talkingEnvironment() {
    Environment environment = Environment::detect();
    environment.onNotice = [](const std::string& line) { Report::tell(singleLine(line)); };
    return environment;
}

void execute(const DeviceCommand& command, Report& report) {
    using enum DeviceCommand::Action;
    const Environment environment = talkingEnvironment();
    const InterruptWatch interrupt;
    if (command.action == List)
        return list(environment, report);
    if (command.action == Measure)
        return measure(command, environment, report, interrupt.token());
    if (command.action == Pack) {
        writePortableArchive(environment, command.archive, interrupt.token());
        return report.print(fmt::format("Wrote {}. Unpack it anywhere, and run its bin/kpad.", command.archive));
    }
    RemoteDevices remotes(environment.devicesFile);
    if (command.action == Add) {
        remotes.put(deviceFrom(command));
        return report.print(
            fmt::format("Added {0}. Try it with 'kpad device test {0}', and use it as --device {0}.", command.name));
    }
    const RemoteDevice device = remotes.required(command.name);
    if (command.action == Remove) {
        remotes.remove(device.name);
        return report.print(fmt::format("Removed {}.", device.name));
    }
    if (command.action == Install) {
        const RemoteDevice installed = installOn(environment, device, interrupt.token());
        RemoteDevices(environment.devicesFile).put(installed);
        report["kpad"] = installed.program;
        report.print(fmt::format("Copied kpad to {} on {}.", installed.program, device.sshHost));
    }
    test(environment, device.name, report, interrupt.token());
}

} // namespace kp::cli

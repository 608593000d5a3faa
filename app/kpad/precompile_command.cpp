#include "app/kpad/commands.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/machine/precompile.h"
#include "core/machine/run_flow.h"

namespace kp::cli {
namespace {

using enum PrecompileOutcome::Status;

PrecompileRequest requestFor(const PrecompileCommand& command, const Environment& environment) {
    PrecompileRequest request{.paths = {command.paths.begin(), command.paths.end()}};
    for (const std::string& target : command.targets)
        request.targets.push_back(Target::parse(target));
    for (const std::string& define : command.defines)
        request.defines.push_back(Define::parse(define));
    if (command.jobs) {
        constexpr std::uint64_t mostJobs = 256;
        const std::uint64_t jobs = parseUnsigned(*command.jobs).value_or(0);
        if (jobs < 1 || jobs > mostJobs)
            throw badInput("--jobs must be from 1 to {}, not {}.", mostJobs, quote(*command.jobs));
        request.jobs = static_cast<unsigned>(jobs);
    }
    if (command.coversAllGpus) {
        const DeviceList devices = RunFlow(environment).listDevices();
        if (devices.gpus.empty())
            throw missing("--all-gpus found no GPU; name the targets with --arch. {}", devices.problem);
        const std::vector<Target> targets = targetsOfGpus(devices);
        request.targets.insert(request.targets.end(), targets.begin(), targets.end());
    }
    return request;
}

std::string describe(const PrecompileOutcome& outcome) {
    const fs::path nearby = outcome.file.lexically_relative(fs::current_path());
    const fs::path& shown = nearby.empty() || *nearby.begin() == ".." ? outcome.file : nearby;
    std::string how = "failed: " + outcome.problem;
    if (outcome.status != Failed)
        how = outcome.status == UpToDate ? "up to date" : "compiled in " + formatMilliseconds(outcome.milliseconds);
    return singleLine(fmt::format("{} for {}: {}", shown.string(), outcome.target.name(), how));
}

Json outcomeJson(const PrecompileOutcome& outcome) {
    return {{"file", outcome.file.string()},
            {"arch", outcome.target.name()},
            {"status", outcome.status == Failed ? "failed" : (outcome.status == UpToDate ? "up-to-date" : "compiled")},
            {"id", outcome.id.empty() ? Json() : Json(outcome.id)},
            {"problem", outcome.problem},
            {"time_ms", outcome.milliseconds}};
}

} // namespace

void execute(const PrecompileCommand& command, Report& report) {
    report["results"] = Json::array();
    const Environment environment = Environment::detect();
    const auto showProgress = [&](const PrecompileOutcome& latest, std::size_t done, std::size_t total) {
        const std::string line = fmt::format("[{}/{}] {}", done, total, describe(latest));
        if (report.isJson() || latest.status == Failed)
            Report::tell(line);
        else
            report.print(line);
    };
    std::map<PrecompileOutcome::Status, std::size_t> counts;
    for (const PrecompileOutcome& outcome : precompile(environment, requestFor(command, environment), showProgress)) {
        report["results"].push_back(outcomeJson(outcome));
        ++counts[outcome.status];
    }
    report["compiled"] = counts[Compiled];
    report["up_to_date"] = counts[UpToDate];
    report["failed"] = counts[Failed];
    report.print(
        fmt::format("{} compiled, {} up to date, {} failed.", counts[Compiled], counts[UpToDate], counts[Failed]));
    if (counts[Failed] > 0)
        report.fail(ExitStatus::KernelAtFault, counted(counts[Failed], "build") + " failed.");
}

} // namespace kp::cli

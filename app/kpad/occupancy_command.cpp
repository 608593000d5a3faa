#include "app/kpad/build_step.h"
#include "app/kpad/commands.h"
#include "app/kpad/launch_arguments.h"
#include "app/kpad/occupancy_report.h"
#include "core/base/text.h"
#include "core/compile/kernel_list.h"
#include "core/machine/binary_build.h"
#include "core/machine/precompile.h"

namespace kp::cli {
namespace {

std::vector<Target> targetsOf(const Project& project, const Environment& environment) {
    if (project.targets.empty() && isBinaryFile(project.sourcePath))
        return targetsOfBinary(project.sourcePath);
    return targetsOnThisMachine(project, environment);
}

TargetBuild buildAndReport(BuildFlow& flow, const BuildInput& input, const Target& target, Report& report) {
    TargetBuild built = buildForTable(flow, input, target);
    if (built.result.build || !built.result.diagnostics.empty())
        reportBuild(built.result, report);
    else if (built.problem)
        report.fail(*built.problem);
    return built;
}

/// Those that were asked for, or else all; each as the first build that has it describes it.
std::vector<std::pair<const Build*, const Kernel*>> kernelsToShow(std::span<const TargetBuild> builds,
                                                                  const Words& names) {
    std::vector<const Build*> owners;
    std::vector<Kernel> all;
    for (const TargetBuild& built : builds) {
        if (!built.result.build)
            continue;
        for (const Kernel& kernel : built.result.build->kernels) {
            if (std::none_of(all.begin(), all.end(), [&](const Kernel& each) { return each.name == kernel.name; })) {
                all.push_back(kernel);
                owners.push_back(built.result.build.get());
            }
        }
    }
    std::vector<std::pair<const Build*, const Kernel*>> shown;
    const auto add = [&](const Kernel& kernel) {
        const Build* owner = owners.at(static_cast<std::size_t>(&kernel - all.data()));
        shown.emplace_back(owner, kernelNamed(*owner, kernel.name));
    };
    for (const std::string& name : names)
        add(findKernel(all, name));
    if (names.empty())
        std::for_each(all.begin(), all.end(), add);
    if (shown.empty())
        throw badInput("The source has no kernel. Of a template, name an instance: --kernel 'scale<float,4>'.");
    return shown;
}

} // namespace

void execute(const OccupancyCommand& command, Report& report) {
    startBuildReport(report);
    report["occupancy"] = Json::array();
    const BuildInput input = buildInputFor(command.build);
    const Environment environment = Environment::detect();
    BuildFlow flow(environment);
    std::vector<TargetBuild> builds;
    for (const Target& target : targetsOf(input.project, environment))
        builds.push_back(buildAndReport(flow, input, target, report));
    if (std::all_of(builds.begin(), builds.end(), [](const TargetBuild& each) { return each.problem.has_value(); }))
        return;

    for (const auto& [build, kernel] : kernelsToShow(builds, command.build.kernels)) {
        Project project = input.project;
        applyLaunchArguments(command.launch, *kernel, project);
        const LaunchSetup& given = project.launches[kernel->name];
        KernelTable table{.kernel = kernel->name,
                          .shape = blockShapeFor(project, *build, *kernel),
                          .isBlockGiven = !trim(given.block).empty()};
        for (const TargetBuild& built : builds) {
            const ResourceRow row = resourceRowOf(built, kernel->name, table.shape);
            if (row.resources && !row.occupancy)
                report.fail(ExitStatus::BadInput, row.problem);
            table.rows.emplace_back(built.target, row);
        }
        reportOccupancy(table, command.showsCurves, report);
    }
}

} // namespace kp::cli

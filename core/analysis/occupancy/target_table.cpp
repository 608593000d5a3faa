#include "core/analysis/occupancy/target_table.h"

#include "core/base/text.h"
#include "core/cache/binary_file.h"
#include "core/machine/binary_build.h"
#include "core/machine/run_flow.h"
#include "core/setup/launch_scope.h"

#include <algorithm>

namespace kp {
namespace {

Error failureOf(const BuildResult& result) {
    const auto error = std::find_if(result.diagnostics.begin(), result.diagnostics.end(),
                                    [](const Diagnostic& each) { return each.severity == Severity::Error; });
    if (error == result.diagnostics.end())
        return badInput("It does not compile.");
    const std::string name = fs::path(error->file).filename().string();
    return badInput("{}{}", error->line > 0 ? fmt::format("{}:{}: ", name, error->line) : "", error->message);
}

Error registersAreUnknown() {
    return badInput("PTX has no registers until the driver compiles it.");
}

} // namespace

TargetBuild buildForTable(BuildFlow& flow, const BuildInput& input, Target target, const std::stop_token& stop) {
    target.isPtx = false;
    try {
        BuildResult result = flow.build(input, target, stop);
        if (!result.build)
            return {target, result, failureOf(result)};
        // A binary gives its nearest image, however far off that is.
        if (const Target& own = result.build->target; own.isPtx || !own.runsOn(target.capability))
            throw badInput("The file has no machine code that runs on {}.", target.name());
        return {target, std::move(result)};
    } catch (const Error& failure) {
        if (failure.kind() == ErrorKind::Cancelled)
            throw;
        return {target, {}, failure};
    }
}

std::vector<Target> targetsOfBinary(const fs::path& file) {
    std::vector<Target> targets;
    for (const BinaryImage& image : readBinaryFile(file)) {
        const Target target = Target::parse(image.target);
        if (!target.isPtx && std::find(targets.begin(), targets.end(), target) == targets.end())
            targets.push_back(target);
    }
    if (targets.empty())
        throw badInput("{} holds only PTX. {}", file.string(), registersAreUnknown().what());
    return targets;
}

BlockShape blockShapeFor(const Project& project, const Build& build, const Kernel& kernel) {
    const LaunchSetup setup = launchSetupFor(project, kernel);
    const std::vector<ArgumentSlot> arguments = argumentSlots(kernelToLaunch(project, kernel));
    const std::vector<Define> names = withTemplateArguments(build.options.defines, kernel);
    LaunchScope scope(setup, arguments, names);
    const Dim3 threads = scope.dimensions(SetupField::Block);
    const Number bytes = LaunchScope::inField(SetupField::SharedBytes, "", [&] {
        const Number value = scope.evaluate(setup.sharedBytes);
        requireRepresentable(Scalar::U32, value);
        return value;
    });
    return {threads, static_cast<std::uint32_t>(bytes.toDouble())};
}

OccupancyInput occupancyInputFor(const Kernel& kernel, const Target& target, const BlockShape& shape) {
    if (!kernel.resources)
        throw registersAreUnknown();
    return {architectureOf(target.capability), *kernel.resources, shape, kernel.traits.maxBlock,
            kernel.traits.requiredBlock};
}

const Kernel* kernelNamed(const Build& build, std::string_view name) {
    const auto found =
        std::find_if(build.kernels.begin(), build.kernels.end(), [&](const Kernel& each) { return each.name == name; });
    return found != build.kernels.end() ? &*found : nullptr;
}

ResourceRow resourceRowOf(const Build& build, const Kernel& kernel, const Target& target,
                          const std::optional<BlockShape>& shape) {
    ResourceRow row{.resources = kernel.resources, .knowsSpills = !isBinaryBuild(build)};
    try {
        const OccupancyInput input = occupancyInputFor(kernel, target, shape.value_or(BlockShape()));
        if (shape) {
            row.occupancy = occupancyOf(input);
            row.input = input;
        }
    } catch (const Error& failure) {
        row.problem = failure.what();
    }
    return row;
}

ResourceRow resourceRowOf(const TargetBuild& built, std::string_view kernel, const std::optional<BlockShape>& shape) {
    if (built.problem)
        return {.problem = built.problem->what()};
    if (const Kernel* found = kernelNamed(*built.result.build, kernel))
        return resourceRowOf(*built.result.build, *found, built.target, shape);
    return {.problem = fmt::format("The build for {} has no kernel {}.", built.target.name(), quote(kernel))};
}

} // namespace kp

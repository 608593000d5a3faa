#include "core/project/project_launch.h"

#include "core/base/text.h"
#include "core/setup/argument_slots.h"
#include "core/setup/signature.h"

#include <algorithm>

namespace kp {

Kernel kernelToLaunch(const Project& project, const Kernel& kernel) {
    const auto stored = project.launches.find(kernel.name);
    const bool hasSignature = stored != project.launches.end() && !trim(stored->second.signature).empty();
    return hasSignature ? withSignature(kernel, stored->second.signature) : kernel;
}

LaunchSetup launchSetupFor(const Project& project, const Kernel& kernel) {
    return completedSetupFor(project, kernel).setup;
}

CompletedSetup completedSetupFor(const Project& project, const Kernel& kernel, std::span<const Kernel> siblings) {
    const auto stored = project.launches.find(kernel.name);
    LaunchSetup setup = stored != project.launches.end() ? stored->second : LaunchSetup();
    const Kernel typed = kernelToLaunch(project, kernel);
    setup.arguments = withoutStaleArguments(typed, std::move(setup.arguments));
    // An earlier run was of a kernel like this one.
    const std::string named = withoutSpaces(setup.check.reference);
    const auto sibling =
        std::ranges::find_if(siblings, [&](const Kernel& each) { return withoutSpaces(each.name) == named; });
    const Kernel* reference = sibling != siblings.end() ? &*sibling : (named.empty() ? nullptr : &typed);
    return completeSetup(typed, namesAround(project.build.defines), std::move(setup), reference);
}

std::string describeSite(const LaunchSite& site, const Build& build) {
    const fs::path file = fs::path(site.file).lexically_normal();
    const bool isInSource = file.empty() || file == build.sourcePath.lexically_normal();
    return fmt::format("the launch on line {}{}", site.line, isInSource ? "" : " of " + file.filename().string());
}

PlannedLaunch planLaunch(const Project& project, const Build& build, const Kernel& kernel, PlanContext context) {
    // A PTX build is only half compiled, so the build's own choices reach the driver too.
    JitOptions& jit = context.jit = project.jit;
    jit.isDebug = jit.isDebug || build.options.isDebug;
    jit.maxRegisters = jit.maxRegisters != 0 ? jit.maxRegisters : build.options.maxRegisters;
    if (jit.optimizationLevel > 4)
        throw badInput("The JIT's optimisation level is {}, but must be from 0 to 4.", jit.optimizationLevel);
    context.folder = project.folder;
    CompletedSetup completed = completedSetupFor(project, kernel, build.kernels);
    PlannedLaunch planned = planLaunch(build, kernelToLaunch(project, kernel), completed.setup, context);
    planned.steps.front().origins = std::move(completed.origins);
    planned.checks.seeksNotFinite = project.failsOnNotFinite;
    return planned;
}

std::vector<std::string> describeUnusedSettings(const Project& project, const Build& build, const Kernel& kernel) {
    std::vector<std::string> sentences;
    for (const auto& launch : project.launches) {
        const auto isIts = [&](const Kernel& each) { return each.name == launch.first; };
        if (std::none_of(build.kernels.begin(), build.kernels.end(), isIts))
            sentences.push_back(
                fmt::format("The project's launch for {} is not used: there is no such kernel.", quote(launch.first)));
        if (!isIts(kernel))
            continue;
        const std::vector<NamedText> used = withoutStaleArguments(kernel, launch.second.arguments);
        for (const NamedText& argument : launch.second.arguments) {
            if (findText(used, argument.name) == nullptr)
                sentences.push_back(fmt::format("The project's argument {} is not used: {} has none.",
                                                quote(argument.name), kernel.name));
        }
        for (const NamedText& padding : launch.second.padding) {
            const auto parameter = std::ranges::find(kernel.parameters, padding.name, &Parameter::name);
            if (parameter == kernel.parameters.end() || 2 * parameter->type.size != padding.text.size())
                sentences.push_back(
                    fmt::format("The project's padding of {} is not used: {} has no such parameter of that size.",
                                quote(padding.name), kernel.name));
        }
        for (const NamedText& symbol : launch.second.symbols) {
            if (std::ranges::count(kernel.variables, symbol.name, &DeviceVariable::name) == 0)
                sentences.push_back(fmt::format("The project's symbol {} is not used: the source has no such variable.",
                                                quote(symbol.name)));
        }
    }
    return sentences;
}

Project withoutRateFormulas(Project project) {
    for (auto& [kernel, setup] : project.launches) {
        setup.bytesMoved.clear();
        setup.flops.clear();
    }
    return project;
}

} // namespace kp

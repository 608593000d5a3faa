#pragma once

#include "core/compile/build.h"
#include "core/device/check_plan.h"
#include "core/device/launch_plan.h"
#include "core/setup/launch_setup.h"

namespace kp {

/// What one run does, from which the rates follow.
struct Work {
    std::optional<double> bytes;
    std::optional<double> flops;
};

struct PlannedStep {
    std::string kernel;
    LaunchSetup setup; ///< With its blanks guessed.
    std::uint64_t launches = 0;
    std::vector<Provenance> origins; ///< As in CompletedSetup.
};

struct PlannedLaunch {
    LaunchPlan plan;
    Work work;
    std::vector<NamedText> values;  ///< What each variable and scalar argument came to.
    std::vector<PlannedStep> steps; ///< The first launch, and those that follow it.
    CheckPlan checks;
    std::vector<std::size_t> outputs; ///< The buffers that the kernels look meant to write.
};

/// Where an animation stands. A plain run is its start.
struct Frame {
    std::uint64_t number = 0;
    double seconds = 0;
};

struct PlanContext {
    JitOptions jit;
    fs::path folder; ///< What the names of files are relative to.
    Frame frame;
    std::vector<Define> fallbacks; ///< Values for names that nothing else defines.
};

/// The names that expressions know besides the set-up's own: the build's defines, and `frame` and `time`.
std::vector<Define> namesAround(std::span<const Define> defines, const Frame& frame = {});

/// Evaluates a set-up that completeSetup() has filled. Throws SetupError.
PlannedLaunch planLaunch(const Build& build, const Kernel& kernel, const LaunchSetup& setup,
                         const PlanContext& context);

} // namespace kp

#pragma once

#include "core/project/project.h"
#include "core/setup/guess/guess.h"
#include "core/setup/planner.h"

namespace kp {

/// The kernel with the types of the project's signature for it, where there is one. launchSetupFor() and planLaunch()
/// do this themselves. Throws SetupError.
Kernel kernelToLaunch(const Project& project, const Kernel& kernel);

/// The project's set-up for this kernel with the blanks guessed, which is what the launch form shows.
/// Stored arguments that the kernel no longer has are passed over. Throws SetupError.
LaunchSetup launchSetupFor(const Project& project, const Kernel& kernel);
/// The same, and where each field comes from.
CompletedSetup completedSetupFor(const Project& project, const Kernel& kernel, std::span<const Kernel> siblings = {});

/// "the launch on line 84", with the file's name where that is not the source.
std::string describeSite(const LaunchSite& site, const Build& build);

/// Evaluates launchSetupFor(). It needs no device, and waits only to open a data file for the first time, so a form
/// can call it on each keystroke. The project gives the context its folder and JIT options. Throws SetupError.
PlannedLaunch planLaunch(const Project& project, const Build& build, const Kernel& kernel, PlanContext context = {});

/// A sentence for each stored launch that names no kernel of the build, and for each stored argument that this
/// kernel lacks. Either may be a slip of the pen.
std::vector<std::string> describeUnusedSettings(const Project& project, const Build& build, const Kernel& kernel);

/// Without the formulas for GB/s and FLOP/s, so that a mistake in one does not keep a kernel from running.
Project withoutRateFormulas(Project project);

} // namespace kp

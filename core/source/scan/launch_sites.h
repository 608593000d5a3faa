#pragma once

#include "core/source/scan/host_scope.h"
#include "core/types/kernel.h"

namespace kp::scan {

/// Of launches of one kernel, each as that kernel's frame, the one that does most: a warm-up or a last pass is smaller.
const FramePointer& mainLaunchAmong(const HostScope& scope, std::span<const FramePointer> launches);

/// Whether the launch stands under an `if`, an `else` or a `switch` of its function, and so may never be made.
bool isInBranch(const HostScope& scope, const FramePointer& launch);
/// Makes its grid and its block count as guesses.
void distrust(LaunchSite& site);

/// Without its file and line.
LaunchSite readLaunchSite(const HostScope& scope, const FramePointer& launch);

/// The names of the device variables that host code copies or assigns to.
std::vector<std::string> findVariablesSetByHost(const HostScope& scope);

} // namespace kp::scan

#pragma once

#include "app/kpad/arguments.h"
#include "core/device/device.h"
#include "core/project/project.h"

namespace kp::cli {

/// Splits "NAME=VALUE", or throws Error naming the option.
NamedText parseAssignment(std::string_view option, std::string_view text);

/// 0 for an option that was not given. Throws Error unless it is from 1 to `most`.
std::uint64_t parseCount(std::string_view option, const std::optional<std::string>& text, std::uint64_t most);

/// Lays the arguments over the project's settings for this kernel. Throws Error for an argument that it lacks.
void applyLaunchArguments(const LaunchArguments& arguments, const Kernel& kernel, Project& project);

/// Throws Error for a bad count, and for options that contradict each other.
SimulationOptions simulationOptionsFor(const LaunchCommand& command);

/// Whether the command runs on the simulator whatever GPUs there are. Throws Error where it names a GPU too.
bool needsSimulator(const LaunchCommand& command);

} // namespace kp::cli

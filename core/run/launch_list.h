#pragma once

#include "core/run/run.h"

namespace kp {

/// A launch that a source names in a comment:
///
///     //> LABEL: KERNEL | GRID | BLOCK | NAME=VALUE; NAME=VALUE
///
/// A name is a parameter, a device variable, or else a variable for the expressions. `shared` is the dynamic shared
/// memory.
struct ListedLaunch {
    std::string label;
    std::string kernel;
    LaunchSetup setup;
};

/// Throws Error for a line that starts like one and is none.
std::vector<ListedLaunch> readLaunchList(std::string_view source);

/// Built and planned. `input` has the source.
RunRequest requestFor(const ListedLaunch& launch, BuildInput input, const DeviceInfo& device, BuildFlow& builds,
                      const std::stop_token& stop = {});

} // namespace kp

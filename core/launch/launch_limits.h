#pragma once

#include "core/launch/device.h"

namespace kp {

/// What the loaded kernel allows, which depends on how it was compiled.
struct KernelLimits {
    std::uint32_t maxThreadsPerBlock = 0;
    std::uint32_t registers = 0;
    std::uint32_t staticSharedBytes = 0;
};

// Each throws Error, naming the limit, for a launch that the device would refuse.
void checkTarget(const Target& target, const DeviceInfo& device);
void checkLaunchLimits(const KernelCall& call, const DeviceInfo& device, const KernelLimits& kernel);

} // namespace kp

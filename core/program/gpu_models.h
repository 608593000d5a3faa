#pragma once

#include "core/predict/gpu_profile.h"

namespace kp {

/// The device as a program is to see it. A GPU is itself. A simulator stands for the named model or measured profile,
/// or else for one that suits `target`. Throws Error where that GPU could not run a build for `target`.
struct PresentedGpu {
    DeviceInfo info;
    int memoryClockMHz = 0;                ///< 0 where that is not known.
    int busBits = 0;                       ///< Likewise.
    std::optional<PredictedGpu> predicted; ///< Of a simulator.
};
PresentedGpu presentedGpu(const DeviceInfo& device, std::string_view model, const std::optional<Target>& target);

} // namespace kp

#pragma once

#include "core/base/files.h"
#include "core/device/plan_runner.h"

#include <memory>

namespace kp {

class GpuDevice;

/// Plans on a GPU, which must outlive the runner. Timing restores inputs and queues launches without waiting for them,
/// which Device's calls do not allow, so this works with the device's parts.
std::unique_ptr<PlanRunner> makeGpuRunner(GpuDevice& device, std::optional<fs::path> cuptiLibrary);

} // namespace kp

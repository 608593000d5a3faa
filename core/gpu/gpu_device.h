#pragma once

#include "core/base/files.h"
#include "core/device/device.h"

#include <memory>

namespace kp {

/// A GPU in this process, through the Driver API, for the calling thread alone. After a fault, CUDA is unusable
/// in the whole process; so only workers call this.
std::unique_ptr<Device> openGpu(unsigned index, std::optional<fs::path> cuptiLibrary);

} // namespace kp

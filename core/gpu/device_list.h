#pragma once

#include "core/device/device.h"

namespace kp {

/// Loads the driver in this process. Without a driver or a GPU, the list says so.
DeviceList listGpus();

DeviceInfo describeGpu(unsigned index);

} // namespace kp

#pragma once

#include "core/device/device.h"

namespace kp {

/// Runs kernels that do nothing but move bytes or multiply, for under a second in all. They are PTX, so it needs no
/// compiler. The device's context must be current.
Ceilings measureCeilings(const DeviceInfo& device, const std::stop_token& stop);

} // namespace kp

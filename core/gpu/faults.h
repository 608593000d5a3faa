#pragma once

#include "core/device/run_result.h"
#include "core/toolkit/driver_api.h"

namespace kp {

/// The finding for a driver error that a kernel causes; nothing for any other.
/// `driverOutput` is what the driver printed on standard error, which has the place of a failed assert.
std::optional<Finding> describeFault(CUresult result, std::string_view driverOutput);

} // namespace kp

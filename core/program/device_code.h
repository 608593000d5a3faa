#pragma once

#include "core/compile/build.h"
#include "core/device/launch_plan.h"

namespace kp {

/// One module of a whole program: that of one source, or of all that were linked.
struct DeviceCode {
    ModuleImage image; ///< With the user's paths in its PTX.
    std::vector<Kernel> kernels;
    std::map<std::string, fs::path> sources; ///< By a kernel's symbol.
};

/// From the fatbins that the program registers as one module.
DeviceCode readDeviceCode(ByteView fatbins, const Build& build, const std::vector<fs::path>& sources);

/// All modules, from the executable of a program that is not running. They have no machine code or resources.
std::vector<DeviceCode> deviceCodeIn(const Build& build, const std::vector<fs::path>& sources);

} // namespace kp

#pragma once

#include "core/device/launch_plan.h"
#include "core/setup/launch_scope.h"

namespace kp {

/// Evaluates one launch of a completed set-up, which must be the scope's. Adds the buffers that it makes to `buffers`,
/// and what its variables and scalar arguments come to to `values`. Throws SetupError.
KernelCall planCall(LaunchScope& scope, const Kernel& kernel, const LaunchSetup& setup,
                    std::vector<BufferSpec>& buffers, std::vector<NamedText>& values);

} // namespace kp

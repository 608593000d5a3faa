#pragma once

#include "core/device/check_plan.h"
#include "core/device/launch_plan.h"
#include "core/device/timing.h"

namespace kp {

// Hashes, which are equal for plans that do the same.
std::string identityOf(LaunchPlan plan);
std::string identityOf(const CheckPlan& plan);
std::string identityOf(const TimingOptions& options);

} // namespace kp

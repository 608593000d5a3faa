#pragma once

#include "core/device/device.h"
#include "core/sim/exec/routine.h"

#include <memory>

namespace kp {

/// The Device that executes a plan's PTX on this processor. It times nothing: measure() throws Error.
/// Tests ask for the portable level, to see that it gives the same bits.
std::unique_ptr<Device> openSimulator(sim::VectorLevel level = sim::bestVectorLevel());

} // namespace kp

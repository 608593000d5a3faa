#pragma once

#include "core/device/plan_runner.h"
#include "core/sim/exec/routine.h"

#include <memory>

namespace kp {

/// The same plan on its -G twin, which it must have.
LaunchPlan planOfTwin(LaunchPlan plan);

/// Plans on the simulator. A check runs the plan's -G build too, where it has one.
std::unique_ptr<PlanRunner> makeSimulatorRunner(sim::VectorLevel level = sim::bestVectorLevel());

} // namespace kp

#pragma once

#include "core/device/simulation.h"
#include "core/report/html.h"

namespace kp {

/// For the few accesses that waste most, or else the first few: a warp's lanes, the sectors or banks that they reach,
/// and what that costs.
Html accessFigures(const Profile& profile);

} // namespace kp

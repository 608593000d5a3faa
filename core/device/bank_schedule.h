#pragma once

#include "core/device/warp_access.h"

namespace kp {

/// The order in which the banks serve a request to shared memory.
struct BankSchedule {
    AccessCost cost;
    unsigned ways = 0; ///< The most turns that one bank takes for lanes that could have gone together.
    std::array<std::uint8_t, warpLanes> turns{}; ///< Each active lane's wavefront, from 0.
    LaneMask conflicts = 0;                      ///< The lanes whose bank takes more than one turn.
};

/// A wavefront carries one word of each bank, so 8-byte accesses go by half-warps and 16-byte ones by quarter-warps.
/// Lanes conflict only within such a phase. The ideal is one wavefront for each phase that has a lane.
BankSchedule scheduleBanks(const AccessPattern& pattern);

} // namespace kp

#pragma once

#include "core/device/warp_access.h"

#include <cstdint>
#include <string>
#include <vector>

namespace kp {

/// Where one lane's part of a request falls.
struct LanePlace {
    unsigned lane;
    std::uint64_t offset;
    std::uint64_t unit; ///< The sector's number from the array's start, or the first bank.
    unsigned turn;      ///< Shared: the wavefront, from 0, that serves it. Global: 0.
    bool isWasteful;    ///< In a bank conflict, or in a sector that the request mostly does not use.
};

/// One warp's request, in words and lane by lane.
struct AccessExplanation {
    AccessCost cost;
    std::vector<LanePlace> lanes; ///< The active ones, rising.
    std::string headline;         ///< "32 sectors where 4 would do", "32-way bank conflict", "Fully coalesced"
    std::string sentence;         ///< What happens and why, with the array's name, the stride and the share used.
    std::string advice;           ///< Empty when nothing is wrong.
};

AccessExplanation explain(const WarpAccess& access);

} // namespace kp

#pragma once

#include "core/device/warp_access.h"

#include <bit>

namespace kp::sim {

template <typename T>
using Lanes = std::array<T, warpLanes>;

inline constexpr LaneMask allLanes = ~LaneMask{0};

constexpr LaneMask laneBit(unsigned lane) {
    return LaneMask{1} << lane;
}

constexpr bool hasLane(LaneMask lanes, unsigned lane) {
    return ((lanes >> lane) & 1U) != 0;
}

/// `lanes` must not be empty.
constexpr unsigned firstLane(LaneMask lanes) {
    return static_cast<unsigned>(std::countr_zero(lanes));
}

/// In rising order.
template <typename Visit>
void forEachLane(LaneMask lanes, const Visit& visit) {
    for (; lanes != 0; lanes &= lanes - 1)
        visit(firstLane(lanes));
}

/// The same, unrolled for a whole warp. It is for a small body on a hot path.
template <typename Visit>
void forEachLaneUnrolled(LaneMask lanes, const Visit& visit) {
    if (lanes != allLanes)
        return forEachLane(lanes, visit);
#pragma GCC unroll 32
    for (unsigned lane = 0; lane < warpLanes; ++lane)
        visit(lane);
}

/// laneBit() as a table, with which the compiler turns masks into vectors and back without a shift for each lane.
inline constexpr Lanes<LaneMask> laneBits = [] {
    Lanes<LaneMask> bits{};
    for (unsigned lane = 0; lane < warpLanes; ++lane)
        bits[lane] = laneBit(lane);
    return bits;
}();

/// The lanes for which `test(lane)` holds. It is asked of all 32.
template <typename Test>
LaneMask lanesWhere(const Test& test) {
    LaneMask lanes = 0;
    for (unsigned lane = 0; lane < warpLanes; ++lane)
        lanes |= laneBits[lane] & (0U - static_cast<LaneMask>(test(lane)));
    return lanes;
}

} // namespace kp::sim

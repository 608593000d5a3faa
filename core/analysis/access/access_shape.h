#pragma once

#include "core/device/warp_access.h"

namespace kp {

/// The rule that a warp's offsets follow. Steps are in bytes, and may be negative or 0.
struct AccessShape {
    enum class Kind {
        Line,      ///< `step` from each lane to the next.
        Rows,      ///< The same within rows of `rowLanes` lanes, as in a 2D block; `rowStep` from each row to the next.
        Scattered, ///< No such rule.
    };

    Kind kind = Kind::Scattered;
    std::int64_t step = 0;
    std::int64_t rowStep = 0;
    unsigned rowLanes = warpLanes;
    unsigned firstColumn = 0; ///< Of lane 0: a warp starts within a row where the block's width does not divide 32.

    std::int64_t column(unsigned lane) const { return (lane + firstColumn) % rowLanes; }
    std::int64_t row(unsigned lane) const { return (lane + firstColumn) / rowLanes; }
    /// In bytes from where the first row starts, modulo 2^64.
    std::uint64_t placeOf(unsigned lane) const;
};

/// The lanes of a mask, rising.
std::vector<unsigned> lanesOf(LaneMask mask);

AccessShape shapeOf(const AccessPattern& pattern);

} // namespace kp

#include "core/analysis/access/access_shape.h"

#include <algorithm>
#include <bit>

namespace kp {
namespace {

/// Takes the steps from the first lanes that show them, and tells whether all lanes keep to them.
bool fitSteps(AccessShape& shape, const AccessPattern& pattern, const std::vector<unsigned>& lanes) {
    const auto distance = [&](unsigned from, unsigned to) { return pattern.offsets[to] - pattern.offsets[from]; };
    const auto along = std::adjacent_find(lanes.begin(), lanes.end(),
                                          [&](unsigned a, unsigned b) { return shape.row(a) == shape.row(b); });
    const auto across = std::adjacent_find(lanes.begin(), lanes.end(),
                                           [&](unsigned a, unsigned b) { return shape.row(a) != shape.row(b); });
    if (along != lanes.end())
        shape.step = static_cast<std::int64_t>(distance(along[0], along[1])) / (along[1] - along[0]);
    if (across != lanes.end()) {
        const std::uint64_t rest = distance(across[0], across[1]) - shape.placeOf(across[1]) + shape.placeOf(across[0]);
        shape.rowStep = static_cast<std::int64_t>(rest) / (shape.row(across[1]) - shape.row(across[0]));
    }
    return std::all_of(lanes.begin(), lanes.end(), [&](unsigned lane) {
        return distance(lanes.front(), lane) == shape.placeOf(lane) - shape.placeOf(lanes.front());
    });
}

} // namespace

std::uint64_t AccessShape::placeOf(unsigned lane) const {
    return static_cast<std::uint64_t>(step) * column(lane) + static_cast<std::uint64_t>(rowStep) * row(lane);
}

std::vector<unsigned> lanesOf(LaneMask mask) {
    std::vector<unsigned> lanes;
    for (; mask != 0; mask &= mask - 1)
        lanes.push_back(std::countr_zero(mask));
    return lanes;
}

AccessShape shapeOf(const AccessPattern& pattern) {
    const std::vector<unsigned> lanes = lanesOf(pattern.lanes);
    if (AccessShape line{.kind = AccessShape::Kind::Line}; fitSteps(line, pattern, lanes))
        return line;
    // Any three lanes fit some rows.
    for (unsigned rowLanes = 2; rowLanes <= warpLanes / 2 && lanes.size() > 3; ++rowLanes) {
        for (unsigned firstColumn = 0; firstColumn < rowLanes; ++firstColumn) {
            AccessShape rows{.kind = AccessShape::Kind::Rows, .rowLanes = rowLanes, .firstColumn = firstColumn};
            if (fitSteps(rows, pattern, lanes))
                return rows;
        }
    }
    return {};
}

} // namespace kp

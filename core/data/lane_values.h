#pragma once

#include "core/base/bytes.h"
#include "core/data/element_type.h"

namespace kp {

/// Reads one lane of each of `values.size()` elements that lie `stride` bytes apart. Integers beyond 2**53 round.
void loadLane(const std::uint8_t* elements, std::uint64_t stride, const Lane& lane, std::span<double> values);

} // namespace kp

#pragma once

#include "core/data/buffer_spec.h"
#include "core/device/run_result.h"

namespace kp {

/// Each buffer lies between two zones of this size. They catch writes only; a read there gets harmless values.
inline constexpr std::uint64_t guardZoneBytes = 64U << 10U;

enum class GuardSide { Before, After };

/// What an untouched zone holds. It differs between buffers, so that copying one's zone into another's shows, and
/// reads as floats near 1, so that adding to it or scaling it shows.
Bytes guardPattern(const BufferSpec& buffer, GuardSide side);

/// Says which elements were written, where `contents` is not the pattern.
std::optional<Finding> checkGuardZone(const BufferSpec& buffer, GuardSide side, ByteView contents);

} // namespace kp

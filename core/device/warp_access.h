#pragma once

#include "core/base/members.h"
#include "core/types/kernel.h"

namespace kp {

inline constexpr unsigned warpLanes = 32;
inline constexpr unsigned sectorBytes = 32;
inline constexpr unsigned bankCount = 32;
inline constexpr unsigned bankBytes = 4;

/// Bit i stands for lane i.
using LaneMask = std::uint32_t;

enum class MemorySpace { Global, Shared };

constexpr auto enumNames(MemorySpace /*tag*/) {
    return EnumNames<MemorySpace, 2>{{{MemorySpace::Global, "global"}, {MemorySpace::Shared, "shared"}}};
}

enum class AccessKind { Load, Store, Atomic };

constexpr auto enumNames(AccessKind /*tag*/) {
    using enum AccessKind;
    return EnumNames<AccessKind, 3>{{{Load, "load"}, {Store, "store"}, {Atomic, "atomic"}}};
}

/// What one instruction of one warp asks of one array.
struct AccessPattern {
    MemorySpace space = MemorySpace::Global;
    AccessKind kind = AccessKind::Load;
    LaneMask lanes = 0;
    std::uint32_t bytesPerLane = 4; ///< A power of two up to 32, to which each offset is aligned.
    /// In bytes from the array's start, which counts as the start of a sector and as bank 0.
    std::array<std::uint64_t, warpLanes> offsets{};
};
KP_MEMBERS(AccessPattern, space, kind, lanes, bytesPerLane, offsets)

/// Sectors in global memory, wavefronts in shared memory.
struct AccessCost {
    std::uint32_t actual = 0;
    std::uint32_t ideal = 0; ///< The fewest that could carry the same bytes.
};

/// It is called for every access of a profiled run, so it allocates nothing.
AccessCost costOf(const AccessPattern& pattern);

/// An access that the profile kept, to be drawn.
struct WarpAccess {
    AccessPattern pattern;
    std::string array;              ///< "x", or "tile".
    std::uint32_t elementBytes = 0; ///< Of the array, or else the access's own width.
    Dim3 block;                     ///< Its index in the grid.
    std::uint32_t warp = 0;         ///< In the block.
};
KP_MEMBERS(WarpAccess, pattern, array, elementBytes, block, warp)

} // namespace kp

#pragma once

#include "core/device/launch_plan.h"
#include "core/device/warp_access.h"

namespace kp::sim {

/// The place of number `linear` in a box of this size, counted with x fastest.
inline Dim3 coordinatesOf(std::uint64_t linear, const Dim3& size) {
    return {static_cast<std::uint32_t>(linear % size.x), static_cast<std::uint32_t>(linear / size.x % size.y),
            static_cast<std::uint32_t>(linear / size.x / size.y)};
}

inline std::uint64_t linearOf(const Dim3& place, const Dim3& size) {
    return (std::uint64_t{place.z} * size.y + place.y) * size.x + place.x;
}

/// The number of one of `count` that are spread from the first to the last of `total`.
inline std::uint64_t spreadOver(std::uint64_t total, std::uint64_t count, std::uint64_t ordinal) {
    return ordinal == 0 ? 0 : static_cast<std::uint64_t>(UInt128{ordinal} * (total - 1) / (count - 1));
}

/// The shape of a launch.
struct Geometry {
    Dim3 grid;
    Dim3 block;
    std::optional<Dim3> cluster;
    std::uint32_t dynamicSharedBytes = 0;
    bool isCooperative = false;
    std::uint32_t multiprocessors = 1; ///< Of the GPU that is simulated.

    static Geometry of(const KernelLaunch& launch) {
        return {launch.grid, launch.block, launch.cluster ? launch.cluster : launch.traits.requiredCluster,
                launch.sharedBytes, launch.traits.syncsGrid};
    }

    std::uint64_t blocksInCluster() const { return cluster.value_or(Dim3()).volume(); }
    unsigned threads() const { return static_cast<unsigned>(block.volume()); }
    unsigned warps() const { return (threads() + warpLanes - 1) / warpLanes; }
};

} // namespace kp::sim

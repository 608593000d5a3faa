#pragma once

#include "core/device/architecture.h"
#include "core/types/kernel.h"

/// How many blocks of a kernel an SM holds at once, as cuOccupancyMaxActiveBlocksPerMultiprocessor would say of a
/// launch by Kernelpad: with the default carve-out, and opted in to as much shared memory as it asks for.
namespace kp {

/// What a launch decides of a block.
struct BlockShape {
    Dim3 threads;
    std::uint32_t dynamicSharedBytes = 0;

    bool operator==(const BlockShape&) const = default;
};

struct OccupancyInput {
    Architecture architecture;
    KernelResources resources;
    BlockShape shape;
    std::optional<Dim3> maxBlock;      ///< As in KernelTraits.
    std::optional<Dim3> requiredBlock; ///< Likewise.

    /// Static and dynamic, without what the driver reserves.
    std::uint64_t sharedBytes() const { return std::uint64_t{resources.sharedBytes} + shape.dynamicSharedBytes; }
};

enum class OccupancyLimit { Registers, SharedMemory, Barriers, Warps, Blocks, BlockSize };

constexpr auto enumNames(OccupancyLimit /*tag*/) {
    using enum OccupancyLimit;
    return EnumNames<OccupancyLimit, 6>{{{Registers, "registers"},
                                         {SharedMemory, "shared-memory"},
                                         {Barriers, "barriers"},
                                         {Warps, "warps"},
                                         {Blocks, "blocks"},
                                         {BlockSize, "block-size"}}};
}

/// How many blocks one thing alone would let an SM hold.
struct BlockAllowance {
    OccupancyLimit limit = OccupancyLimit::Warps;
    std::uint32_t blocks = 0;
};

struct Occupancy {
    std::uint32_t blocks = 0; ///< 0 for a block that cannot launch.
    std::uint32_t warps = 0;
    std::uint32_t maxWarps = 0;
    /// Without what sets no bound. A block of a size that the target or the kernel refuses has BlockSize alone.
    std::vector<BlockAllowance> allowances;
    std::uint32_t allocatedSharedBytes = 0; ///< For each block: rounded up, and with what the driver reserves.

    double fraction() const { return static_cast<double>(warps) / maxWarps; }
    bool isFull() const { return warps == maxWarps; }
    /// Those whose allowance is used up; never empty.
    std::vector<OccupancyLimit> limits() const;
    bool isLimitedBy(OccupancyLimit limit) const;
};

/// Throws Error for an architecture that is newer than the CUDA headers that Kernelpad was built with.
Occupancy occupancyOf(const OccupancyInput& input);

/// Why no block of this size can launch, whatever it uses; empty where one can.
std::string blockSizeProblem(const OccupancyInput& input);

/// What a curve varies: threads of a block, registers of a thread, or a block's static and dynamic bytes together.
enum class OccupancyAxis { BlockSize, Registers, SharedMemory };

constexpr auto enumNames(OccupancyAxis /*tag*/) {
    using enum OccupancyAxis;
    return EnumNames<OccupancyAxis, 3>{
        {{BlockSize, "block-size"}, {Registers, "registers"}, {SharedMemory, "shared-memory"}}};
}

std::uint64_t valueOn(OccupancyAxis axis, const OccupancyInput& input);
/// With that one thing changed. Another block size is taken as a row of threads that the kernel does not insist on.
OccupancyInput withValue(OccupancyAxis axis, std::uint32_t value, OccupancyInput input);

/// Holds for the values above the step before, up to and with `last`.
struct OccupancyStep {
    std::uint32_t last = 0;
    std::uint32_t blocks = 0;
    std::uint32_t warps = 0;
};

/// Rising, up to the most that the architecture allows; neighbours differ.
std::vector<OccupancyStep> occupancyCurve(OccupancyAxis axis, const OccupancyInput& input);

} // namespace kp

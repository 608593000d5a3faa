#pragma once

#include "core/device/timing.h"
#include "core/predict/sass/device_image.h"
#include "core/predict/sass/issue_trace.h"
#include "core/predict/step_costs.h"

namespace kp::predict {

/// What becomes of the sectors that a block reads, or writes, for the first time.
struct MissRate {
    double share = 0; ///< That go beyond L2.
    double bytes = 0; ///< What each of those costs of the memory's bandwidth.
};

struct ArrayTraffic {
    MissRate reads;
    MissRate writes;
    bool isCommon = false;  ///< The blocks use the same lines of it.
    double sharedReads = 0; ///< The share of a block's sectors that others read too.
};

/// What the whole grid asks of L2 and the memory, as far as a sample of its blocks tells.
struct MemoryTraffic {
    std::vector<ArrayTraffic> arrays;
    double touchedBytes = 0; ///< Each sector counts once if it is read, and once if it is written.
    /// The cycles for which atomics keep the busiest part of L2, and the line of most of them.
    double atomicCycles = 0;
    std::uint32_t atomicLine = 0;
};

/// Also marks the fresh sectors in the sample. A warm L2 is as the timer leaves it: the launch has run before, and its
/// outputs have been restored since.
MemoryTraffic estimateTraffic(std::span<sass::BlockIssues> sample, std::uint64_t blocksInGrid,
                              std::span<const StepCost> costs, std::span<const sass::DeviceImage::Array> arrays,
                              const GpuProfile& gpu, L2State l2);

/// Whether the instruction, where it has lanes, has a Request.
constexpr bool makesRequest(const StepCost& cost) {
    return cost.effect >= Effect::LoadConstant && cost.effect <= Effect::BulkStore;
}

} // namespace kp::predict

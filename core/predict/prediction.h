#pragma once

#include "core/analysis/listing/listing.h"
#include "core/compile/build.h"
#include "core/device/launch_plan.h"
#include "core/device/timing.h"
#include "core/predict/gpu_profile.h"
#include "core/ptx/outline.h"

namespace kp {

/// What keeps a launch from being faster.
enum class Bound {
    Launch,
    Latency,
    Issue,
    Float,
    Integer,
    Double,
    Special,
    Tensor,
    SharedMemory,
    L2,
    Memory,
    Atomics,
    BlockStarts
};

constexpr auto enumNames(Bound /*tag*/) {
    using enum Bound;
    return EnumNames<Bound, 13>{{{Launch, "launch"},
                                 {Latency, "latency"},
                                 {Issue, "issue"},
                                 {Float, "fp32"},
                                 {Integer, "integer"},
                                 {Double, "fp64"},
                                 {Special, "special-functions"},
                                 {Tensor, "tensor"},
                                 {SharedMemory, "l1-shared"},
                                 {L2, "l2"},
                                 {Memory, "memory"},
                                 {Atomics, "atomics"},
                                 {BlockStarts, "block-starts"}}};
}

struct LineShare {
    SourceLine place;
    double share = 0; ///< Of the warps' time. A wait for a load counts towards the load's line.
};

struct Remedy {
    SourceLine place;
    std::string change; ///< "Without the bank conflicts on line 37".
    double speedup = 1;

    /// The change, and how much faster it would be.
    std::string describe() const;
};

/// A time that was worked out and not measured. It must never be shown without saying so.
struct Prediction {
    std::string gpu;
    Validation validation = Validation::Published;
    double timeUs = 0;
    double lowUs = 0; ///< The range holds the real time for most kernels, not for all.
    double highUs = 0;
    Bound bound = Bound::Launch; ///< These three are of the launch that takes most of the time.
    std::string explanation;
    std::vector<Remedy> remedies;    ///< The best first.
    std::vector<LineShare> lines;    ///< The largest first.
    std::vector<std::string> doubts; ///< Why it cannot be trusted. Each is a sentence.

    /// With two digits, which is all that it can claim: "≈ 92 µs".
    std::string describeTime() const;
    /// "likely from 74 µs to 120 µs".
    std::string describeRange() const;
    /// The first few of `lines`, without those of a small share.
    std::span<const LineShare> mainLines() const;

    /// How far it has been held against real times, as a sentence.
    std::string describeValidation() const;
};

/// `listing` is the build's SASS with its lines, and the build is for the GPU's target. It blocks.
/// Throws Error where no prediction can be made, and for a stop.
Prediction predictTime(const Build& build, const Listing& listing, const LaunchPlan& plan, const PredictedGpu& gpu,
                       L2State l2, const std::stop_token& stop = {});

} // namespace kp

#pragma once

#include "core/device/timing.h"
#include "core/predict/bound.h"
#include "core/predict/gpu_profile.h"
#include "core/predict/machine_module.h"
#include "core/predict/sass/device_image.h"

namespace kp {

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

/// With all its launches together.
struct PredictedStep {
    double timeUs = 0;
    Bound bound = Bound::Launch;
};

/// With two digits, which is all that a prediction can claim: "≈ 92 µs".
std::string formatPredictedTime(double microseconds);

/// A time that was worked out and not measured. It must never be shown without saying so.
struct Prediction {
    std::string gpu;
    Validation validation = Validation::Published;
    double timeUs = 0;
    double lowUs = 0; ///< The range holds the real time for most kernels, not for all.
    double highUs = 0;
    Diagnosis diagnosis;              ///< This and the remedies are of the launch that takes most of the time.
    std::vector<Remedy> remedies;     ///< The best first.
    std::vector<LineShare> lines;     ///< The largest first.
    std::vector<std::string> doubts;  ///< Why it cannot be trusted. Each is a sentence.
    std::vector<PredictedStep> steps; ///< Of a chain.
    double touchedBytes = 0;          ///< Of the buffers, read and written, summed over the launches.

    std::string describeTime() const { return formatPredictedTime(timeUs); }
    /// "likely from 74 µs to 120 µs".
    std::string describeRange() const;
    /// The first few of `lines`, without those of a small share.
    std::span<const LineShare> mainLines() const;

    /// How far it has been held against real times, as a sentence.
    std::string describeValidation() const;
};

struct PredictionOptions {
    L2State l2 = L2State::Warm;
    bool seeksRemedies = true;
    bool isHurried = false; ///< For one of many launches, which gets a smaller sample.
};

/// The module is for the GPU's target. `image` is as the plan starts, and is spoilt. It blocks.
/// Throws Error where no prediction can be made, and for a stop.
Prediction predictTime(const MachineModule& module, const LaunchPlan& plan, sass::DeviceImage& image,
                       const PredictedGpu& gpu, const PredictionOptions& options, const std::stop_token& stop = {});

} // namespace kp

#pragma once

#include "core/machine/run_flow.h"
#include "core/predict/gpu_profile.h"

namespace kp {

struct Prediction;
struct RunRequest;

/// What this GPU reached when it was first asked, or now where `measuresAgain`. Measuring takes under a second.
Ceilings ceilingsOf(RunFlow& flow, const DeviceInfo& device, bool measuresAgain, const std::stop_token& stop = {});

/// One limit on a kernel's speed, per second.
struct Roof {
    std::string name; ///< "memory", "L2", "FP32", "FP64" or "tensor".
    double rate = 0;
};

/// Where a timed run stands under the two ceilings that apply to it.
struct Roofline {
    Ceilings ceilings;
    Roof bandwidth;
    Roof compute;
    double bytesPerSecond = 0;
    std::optional<double> flopsPerSecond;
    bool isPredicted = false;

    /// FLOPs for each byte.
    std::optional<double> intensity() const;
    bool isBoundByCompute() const;
    /// Of the lower ceiling.
    double share() const;
    std::string describe() const;
};

/// Nothing for a run that moves no bytes.
std::optional<Roofline> placeOnRoofline(const Ceilings& ceilings, const RunRequest& run, const Work& work,
                                        const Timing& timing);
/// The same for a time that is predicted for this GPU.
std::optional<Roofline> placeOnRoofline(const GpuProfile& gpu, const RunRequest& run, const Prediction& prediction);

} // namespace kp

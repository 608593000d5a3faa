#pragma once

#include "core/machine/run_flow.h"
#include "core/predict/gpu_profile.h"
#include "core/tune/tune_result.h"

namespace kp {

struct TuneRequest {
    TuneSubject subject; ///< Which has compiled. Its project says what to sweep.
    DeviceInfo device;
    SimulationOptions simulation;
    unsigned jobs = 0;    ///< Builds at a time; 0 for one on each core.
    bool resumes = false; ///< Takes over what an earlier sweep found of the very same candidates.
    /// Like `device`, and each takes a share of the candidates. The finalists all race on one.
    std::vector<DeviceInfo> otherDevices;
    std::optional<PredictedGpu> predictedGpu; ///< As in a RunRequest.
};

/// Is called after each candidate, by one thread at a time.
using TuneProgress = std::function<void(const TuneResult& soFar)>;

/// A candidate that does not compile, faults or hangs is a result, and so is a stop once the search has begun.
/// Throws Error for bad sweeps, a launch that fits no candidate, and a reference that fails.
TuneResult tune(RunFlow& runs, BuildFlow& builds, const TuneRequest& request, const TuneProgress& onProgress,
                const std::stop_token& stop = {});

} // namespace kp

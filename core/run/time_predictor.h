#pragma once

#include "core/predict/prediction.h"
#include "core/run/run.h"

#include <deque>

namespace kp {

/// The run's own build, or else its source compiled for this GPU. Throws Error where there can be none.
std::shared_ptr<const Build> buildToPredict(BuildFlow& builds, const RunRequest& run, const GpuProfile& gpu,
                                            const std::stop_token& stop = {});

/// Predicts how long a planned run would take on a GPU. It remembers the last few builds' SASS, since nvdisasm takes
/// longer than the model. It blocks, and is for one thread.
class TimePredictor {
public:
    explicit TimePredictor(Environment environment) : m_environment(std::move(environment)) {}

    /// `build` is what buildToPredict() gave. Throws Error as predictTime() does, and without nvdisasm.
    Prediction predict(const Build& build, const RunRequest& run, const PredictedGpu& gpu,
                       const std::stop_token& stop = {});

private:
    const Listing& listingOf(const Build& build, const std::stop_token& stop);

    Environment m_environment;
    std::deque<std::pair<std::string, Listing>> m_listings; ///< By build.
};

} // namespace kp

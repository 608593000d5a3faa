#pragma once

#include "core/device/statistics.h"
#include "core/machine/build_flow.h"
#include "core/predict/prediction.h"
#include "core/run/roofline.h"

namespace kp {

/// How a kernel's predicted time compares with another's.
struct PredictedSpeedup {
    std::string name; ///< Of the other.
    double timeUs = 0;
    double baselineUs = 0;
    /// Nothing where either prediction is in doubt. Only a difference of a fifth is likely to have the right sign.
    std::optional<Speedup::Verdict> verdict;
    std::string guessedLaunch; ///< A sentence, where the other's launch is a guess.

    static PredictedSpeedup of(const Prediction& own, std::string name, const Prediction& baseline);
    double ratio() const { return baselineUs / timeUs; }
    /// "about 3.1× faster", "too close to call" or "in doubt".
    std::string headline() const;
};

/// What takes the place of a timing where there is no GPU.
struct PredictedRun {
    Prediction prediction;
    std::string sizes;                ///< "n=4096", where they are not those of the launch.
    std::optional<Roofline> roofline; ///< Nothing for a run that moves no bytes.
    std::optional<PredictedSpeedup> speedup;
    std::optional<SetupError> baselineProblem; ///< It does not spoil the rest.

    /// "the H100 with n=4096".
    std::string describeSubject() const;
};

/// "n=4096, m=64", as the setting for predictions takes them.
std::string describeSizes(std::span<const NamedText> sizes);

/// Predicts a planned run at the project's sizes for predictions, or else its lesson's, or else its own, and
/// `withBaseline` its baseline too. It compiles for the GPU where need be, and blocks.
/// Throws Error where no prediction can be made, SetupError for a mistake in those sizes, and Error for a stop.
PredictedRun predictRun(BuildFlow& builds, const RunRequest& run, const PredictedGpu& gpu, bool withBaseline,
                        const std::stop_token& stop = {});

/// Of the plan just as it is. Throws Error likewise.
Prediction predictPlan(BuildFlow& builds, const RunRequest& run, const PredictedGpu& gpu,
                       const std::stop_token& stop = {});

} // namespace kp

#pragma once

#include "core/device/profile.h"
#include "core/predict/bound.h"
#include "core/tune/configurator.h"

namespace kp {

enum class TrialStatus { Ok, Wrong, Failed };

constexpr auto enumNames(TrialStatus /*tag*/) {
    using enum TrialStatus;
    return EnumNames<TrialStatus, 3>{{{Ok, "ok"}, {Wrong, "wrong"}, {Failed, "failed"}}};
}

struct PredictedTrial {
    double timeUs = 0;
    Bound bound = Bound::Launch;
    std::string doubt; ///< The first, if it has any.
};
KP_MEMBERS(PredictedTrial, timeUs, bound, doubt)

/// What came of one candidate.
struct Trial {
    SweepPoint choice;
    std::size_t problem = 0;
    std::string kernel;
    TrialStatus status = TrialStatus::Failed;
    std::string note;               ///< Why it is wrong or failed.
    std::optional<double> medianUs; ///< Only of one that is right, on a GPU.
    bool wasDropped = false;        ///< It was clearly slow, so its time rests on few samples.
    bool isTied = false;            ///< Too close to the winner to call.
    std::optional<KernelResources> resources;
    std::optional<Counts> counts;            ///< From the simulator.
    std::string device;                      ///< The one that ran it, as --device would name it.
    std::optional<PredictedTrial> predicted; ///< On the simulator. Only that of one that is right counts.

    std::optional<double> predictedUs() const;
};

/// The candidates that share their sizes, and so must give the same results.
struct TunedProblem {
    Config sizes;
    std::string comparedWith;        ///< "the expected values", "naive", "the majority".
    std::optional<std::size_t> best; ///< Among the trials.
};

struct TuneResult {
    Configurator configurator;
    std::string device;
    bool isSimulated = false;
    std::size_t candidates = 0; ///< That the restrictions leave.
    std::size_t planned = 0;    ///< That the budget leaves of those.
    std::size_t compiled = 0;
    std::size_t resumed = 0;
    double milliseconds = 0;
    bool wasStopped = false;
    std::vector<TunedProblem> problems;
    std::vector<Trial> trials;     ///< In the order tried.
    std::string predictedFor;      ///< "the H100 with n=4096"; empty where nothing is predicted.
    std::string predictionProblem; ///< Why a candidate that is right has no prediction.

    const std::vector<Sweep>& sweeps() const { return configurator.sweeps(); }
    Config configOf(const Trial& trial) const { return kp::configOf(sweeps(), trial.choice); }
    std::size_t count(TrialStatus status) const;
    /// The winner for the last size that has one.
    std::optional<std::size_t> best() const;
    bool isBest(std::size_t trial) const { return problems.at(trials.at(trial).problem).best == trial; }
    /// The few of a problem that are predicted so near its fastest that a GPU should decide, the fastest first.
    std::vector<std::size_t> worthMeasuring(std::size_t problem) const;
    bool isWorthMeasuring(std::size_t trial) const;
    /// By problem; in each the winner, the others that are right by their measured or predicted time, the wrong and the
    /// failed.
    std::vector<std::size_t> ranking() const;
    /// "best", "too close to call", "dropped early", "measure first", or the note.
    std::string remarkOn(std::size_t trial) const;
    /// "24 candidates in 1.2 s: 20 right, 1 wrong, 3 failed; 24 compiled."
    std::string summary() const;

    /// Puts the candidate's values into the project.
    void apply(const Trial& trial, Project& project) const;
};

} // namespace kp

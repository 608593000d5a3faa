#pragma once

#include "core/device/statistics.h"
#include "core/machine/build_flow.h"
#include "core/machine/run_flow.h"
#include "core/project/run_record.h"
#include "core/run/counter_report.h"
#include "core/run/predicted_run.h"

namespace kp {

/// A plan that another's results or time are compared with.
struct Reference {
    std::string name; ///< "naive", "run 12".
    LaunchPlan plan;
    std::string id; ///< References with one id give the same results.
    std::vector<fs::path> headers;

    std::vector<Provenance> origins;     ///< What it takes over from the run counts as given.
    std::optional<GivenResults> results; ///< Of a function in Python, for which the plan is not launched.
};

enum class Timed {
    Never,
    Alone,
    /// And then in turns with the baseline, where there is one.
    AgainstBaseline,
};

/// What to run, where, and how far to go.
struct RunRequest {
    BuildInput input;
    DeviceInfo device;

    // execute() makes whichever of these are null. A caller that has them already saves it the work.
    std::shared_ptr<const Build> build;
    Kernel kernel; ///< That of `planned`, with the project's signature.
    std::shared_ptr<const PlannedLaunch> planned;
    std::shared_ptr<const Build> debugTwin; ///< For the checks. It stays null where the source has no -G build.

    Frame frame;
    SimulationOptions simulation;
    std::optional<double> timeoutSeconds; ///< In place of the project's.
    /// In place of the project's; null for none.
    std::optional<std::shared_ptr<const Reference>> reference;
    std::shared_ptr<const Reference> baseline; ///< In place of the project's.
    /// A launch with a finding is never timed.
    Timed timed = Timed::Never;
    /// Where the device measures no time, one is predicted for this GPU instead.
    std::optional<PredictedGpu> predictedGpu;
    bool readsCounters = false;   ///< Of a GPU, after the timing.
    bool profilesOnlyPtx = false; ///< Which is quicker than the SASS, and needs no nvdisasm.
    bool isRecorded = false;      ///< In the history.
    /// An edit started it, not the user. Its loop may be half typed, so it gets only a few seconds.
    bool isLive = false;

    const LaunchPlan& plan() const { return planned->plan; }
    /// Whether the bytes that it moves are taken to be those of all its buffers.
    bool hasGuessedBytes() const;
};

struct BaselineComparison {
    std::string name;
    Speedup speedup;
    std::string guessedLaunch; ///< A sentence, where the baseline's launch is a guess.
};

/// A request and all that came of it. The text, the JSON, the HTML page and the window each show this.
struct Run : RunRequest {
    /// Its findings include one from the timing. A wrong value is no finding: the kernel ran, and is still timed.
    RunResult result;
    bool hasBuffers = false;                       ///< Whether the device still had the results when the run ended.
    std::vector<BufferCheck> checks;               ///< None after a fault, or where only a sample of the blocks ran.
    std::vector<std::string> warnings;             ///< Of outputs that were never written, and of how files were read.
    std::shared_ptr<const Reference> comparedWith; ///< Null without a reference.
    std::optional<Timing> timing;
    std::optional<BaselineComparison> speedup;
    std::optional<CounterReport> counters;
    std::optional<PredictedRun> predicted; ///< In place of a timing, or of counters that cannot be read.
    std::optional<std::int64_t> historyId;
    // None of these spoils the rest of the run.
    std::optional<Error> countersProblem;
    std::optional<Error> predictionProblem;
    std::optional<SetupError> baselineProblem;
    std::optional<Error> historyProblem;

    RunVerdict verdict() const;
    /// The first finding, or else what is wrong, or else what is right. Empty for a run that nothing checked.
    std::string outcome() const;
    /// The same, after the guesses that it may rest on.
    std::string summary() const;
    bool isSampled() const { return result.simulation && result.simulation->isSampled; }
    /// "64 of 16,384 blocks".
    std::string describeSample() const;
    /// Null unless the launch was profiled to its end.
    const Profile* profile() const;
    /// A check without a -G build misses the accesses that the optimiser removed.
    bool sawUnoptimisedCode() const { return debugTwin != nullptr || build->options.isDebug; }
    bool isTimingDue() const;
    /// Whether it was simulated, and a GPU would have timed it.
    bool isPredictable() const;
};

/// Each is called on execute()'s thread, and may throw to end the run.
struct RunEvents {
    std::function<void(const BuildResult&)> onBuilt = [](const BuildResult&) {};
    /// The kernel is known, and its launch not yet planned: the moment to lay values over the project's.
    std::function<void(const Build&, const Kernel&, Project&)> onKernel = [](const Build&, const Kernel&, Project&) {};
    std::function<void(const Run&)> onPlanned = [](const Run&) {};
    ProgressSink onProgress = [](double) {};
    /// The launch has ended and is checked, and the device is free until this returns. It may change how the run is
    /// timed.
    std::function<void(Run&)> onChecked = [](Run&) {};
};

/// The warm workers that a run uses.
struct Workers {
    BuildFlow& builds;
    RunFlow& runs;
};

/// What execute() throws where the source has an error.
class BuildFailed : public Error {
public:
    explicit BuildFailed(const BuildResult& result) : Error(ErrorKind::BadInput, firstErrorOf(result)) {}
};

/// Builds, plans, launches, checks, times and records, in that order. It blocks. A kernel's fault is a result.
/// Throws BuildFailed, SetupError for a mistake in the launch, and Error for a missing device and for a stop.
Run execute(Workers workers, RunRequest request, const RunEvents& events = {}, const std::stop_token& stop = {});

// Single steps of execute(), for callers that need one sooner or later than it would come.

/// Makes the build and the plan, where the request lacks them.
void buildAndPlan(BuildFlow& builds, RunRequest& run, const RunEvents& events, const std::stop_token& stop = {});
/// Plans the project's launch of this kernel of the request's build. It needs no worker. Throws SetupError.
void planRun(RunRequest& request, const Kernel& kernel);
/// Times a run that is the last on its device, as its `timed` says.
void timeRun(Workers workers, Run& run, const std::stop_token& stop = {});
/// Sets `predicted` or `predictionProblem`. It needs no device.
void addPrediction(BuildFlow& builds, Run& run, const PredictedGpu& gpu, const std::stop_token& stop = {});
/// Replaces the simulator's profile of the PTX by one of the SASS, where that can be followed.
void countMachineCode(const Environment& environment, Run& run, const std::stop_token& stop = {});

Reference asReference(std::string name, const RunRequest& planned);
/// Has the device hold the reference's results, which may take a launch. Throws SetupError where that fails.
void provideReference(RunFlow& flow, const DeviceInfo& device, const Reference& reference, double timeoutSeconds,
                      const std::stop_token& stop);

} // namespace kp

#pragma once

#include "core/device/statistics.h"
#include "core/machine/build_flow.h"
#include "core/machine/run_flow.h"
#include "core/project/run_record.h"

namespace kp {

/// A launch that is ready for its device, with what it was made from.
struct PreparedRun {
    BuildInput input;
    std::shared_ptr<const Build> build;
    Kernel kernel;
    DeviceInfo device;
    /// Without what prepareSimulation() adds, so that any device can repeat it.
    std::shared_ptr<const PlannedLaunch> planned;
};

/// Plans the project's launch of this kernel. Throws SetupError.
PreparedRun prepareRun(BuildInput input, std::shared_ptr<const Build> build, const Kernel& kernel, DeviceInfo device,
                       PlanContext context = {});

struct RunOptions {
    SimulationOptions simulation;
    std::shared_ptr<const Build> debugTwin; ///< May be null.
    std::optional<double> timeoutSeconds;   ///< In place of the project's.
    ProgressSink onProgress = [](double) {};
};

/// A wrong value is no finding: the kernel ran, and can still be timed.
struct CheckedRun {
    RunResult result;
    std::vector<BufferCheck> checks;   ///< None after a fault, or where only a sample of the blocks ran.
    std::vector<std::string> warnings; ///< Of outputs that were never written, and of how files were read.

    RunVerdict verdict() const;
    /// The first finding, or else what is wrong, or else what is right. Empty for a run that nothing checked.
    std::string summary() const;
};

/// A plan whose results others are held to.
struct Reference {
    std::string name;
    LaunchPlan plan;
    std::string id; ///< References with one id give the same results.
};

/// The plan as the run's device needs it.
LaunchPlan planForDevice(const PreparedRun& run, const RunOptions& options = {});
Reference asReference(std::string name, const PreparedRun& run, unsigned simulatorThreads);
/// Has the device hold the reference's results, which may take a launch. Throws SetupError where that fails.
void provideReference(RunFlow& flow, const DeviceInfo& device, const Reference& reference, double timeoutSeconds,
                      const std::stop_token& stop);

/// Launches, and holds the result to what is expected and to the project's reference. Throws as RunFlow::launch().
CheckedRun launchAndCheck(RunFlow& flow, const PreparedRun& run, const RunOptions& options = {},
                          const std::stop_token& stop = {});
/// The same with this reference, or none, whatever the project names.
CheckedRun launchAndCheck(RunFlow& flow, const PreparedRun& run, const Reference* reference, const RunOptions& options,
                          const std::stop_token& stop);

struct BaselineComparison {
    std::string name;
    Speedup speedup;
};

/// Times the last launch, which must be `run`, in turns with the project's baseline. Nothing where it has none, or
/// on the simulator. Throws SetupError where the baseline cannot be found, built or run.
std::optional<BaselineComparison> compareWithBaseline(RunFlow& flow, const PreparedRun& run,
                                                      const std::stop_token& stop = {});

} // namespace kp

#pragma once

#include "app/kpad/arguments.h"
#include "app/kpad/commands.h"
#include "app/kpad/report.h"
#include "core/run/run.h"

namespace kp::cli {

/// The process's workers. They stay warm for as long as someone holds them.
struct SharedWorkers {
    static std::shared_ptr<SharedWorkers> get();

    RunFlow runs{talkingEnvironment()};
    BuildFlow builds{runs.environment()};
    std::optional<std::vector<DeviceInfo>> automaticDevices; ///< Seeking a GPU takes longer than a small run.
};

/// What `run` and `tune` start with. Listing the GPUs starts the driver. Where one is asked for and there is none,
/// the source and the launch are still checked, and its absence is reported last.
class LaunchStep {
public:
    explicit LaunchStep(const LaunchCommand& command);

    Target target() const;
    /// For the first of the devices. While one is absent, chooseDevices() must come before the launch.
    RunRequest request() const;
    /// Lays the command's launch over the project's for this kernel, and warns of what is guessed or unused.
    void adopt(const Build& build, const Kernel& kernel, Project& project, Report& report) const;
    /// Builds and plans, and reports both. Nothing where the source does not compile, which has failed the report.
    std::optional<RunRequest> plan(Report& report);
    /// Never empty.
    const std::vector<DeviceInfo>& chooseDevices(Report& report) const;

    const SimulationOptions simulation;
    const PredictedGpu gpu; ///< To predict for, should the device be the simulator.
    BuildInput input;
    const std::shared_ptr<SharedWorkers> workers = SharedWorkers::get();
    RunFlow& runs = workers->runs;
    BuildFlow& builds = workers->builds;
    bool prefersFirstKernel = false; ///< For plan(), where none is named.

private:
    const LaunchCommand& m_command;
    std::vector<DeviceInfo> m_devices;
    std::optional<Error> m_absence;
};

struct Save {
    std::size_t buffer;
    fs::path file;
};

/// Throws Error for what could not be saved, so that no run is wasted.
std::vector<Save> parseSaves(const Words& texts, const LaunchPlan& plan);
/// From the last launch.
/// A run that failed or was wrong replaces no file, unless `isForced`.
void saveBuffers(RunFlow& runs, const Run& run, std::span<const Save> saves, bool isForced, Report& report);

} // namespace kp::cli

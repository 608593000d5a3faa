#pragma once

#include "core/base/child_process.h"
#include "core/compile/compiler.h"
#include "core/device/device.h"
#include "core/ptx/outline.h"

#include <variant>

/// What is asked of a whole program's run, and what comes of it.
namespace kp {

struct ProgramSources {
    std::vector<fs::path> files; ///< Absolute.
    BuildOptions options;
    std::optional<Target> target; ///< Without one, that of the GPU or of the model.
    std::vector<UnsavedFile> unsavedFiles;
    bool usesCache = true;
};
KP_MEMBERS(ProgramSources, files, options, target, unsavedFiles, usesCache)

/// Which launch to save as a project, and where.
struct RecordRequest {
    std::uint64_t launch = 1; ///< From 1.
    fs::path folder;
    bool endsProgram = false; ///< Once that launch has run.
};
KP_MEMBERS(RecordRequest, launch, folder, endsProgram)

struct ProgramRequest {
    ProgramSources sources;
    std::vector<std::string> arguments;
    DeviceInfo device;
    std::string gpuModel; ///< What the simulator stands for, as gpuToPredict() takes it. Empty for the default.
    SimulationOptions simulation;
    fs::path workingFolder; ///< Absolute.
    /// Where it is set, the program is confined, and this existing folder is the only one that it can write to.
    std::optional<fs::path> scratchFolder;
    bool isInteractive = false; ///< Its standard output is not buffered, although that is no terminal.
    std::optional<double> timeoutSeconds;
    std::optional<RecordRequest> record;
    bool onlyBuilds = false; ///< For its diagnostics: nothing runs.
};
KP_MEMBERS(ProgramRequest, sources, arguments, device, gpuModel, simulation, workingFolder, scratchFolder,
           isInteractive, timeoutSeconds, record, onlyBuilds)

struct ProgramLaunch {
    std::uint64_t number = 0; ///< From 1, in the order in which they ran.
    std::string kernel;
    SourceLine place; ///< In the host code; line 0 where that is not known.
    Dim3 grid;
    Dim3 block;
    std::uint32_t sharedBytes = 0;
    std::optional<double> microseconds; ///< As a GPU measured it. Never the simulator's time.
    bool hasFindings = false;
    std::string printed; ///< The start of its output, on the simulator, by which a line is traced to its launch.
    std::optional<double> predictedUs; ///< On the simulator, once the program has started to time its work.
};
KP_MEMBERS(ProgramLaunch, number, kernel, place, grid, block, sharedBytes, microseconds, hasFindings, printed,
           predictedUs)

enum class ProgramCopyKind { HostToDevice, DeviceToHost, DeviceToDevice, Fill };

constexpr auto enumNames(ProgramCopyKind /*tag*/) {
    using enum ProgramCopyKind;
    return EnumNames<ProgramCopyKind, 4>{{{HostToDevice, "host-to-device"},
                                          {DeviceToHost, "device-to-host"},
                                          {DeviceToDevice, "device-to-device"},
                                          {Fill, "fill"}}};
}

struct ProgramCopy {
    ProgramCopyKind kind = ProgramCopyKind::HostToDevice;
    std::string memory; ///< The name of the device's memory that it writes, or else reads; may be empty.
    SourceLine place;
    std::uint64_t bytes = 0;
    std::optional<double> microseconds;
};
KP_MEMBERS(ProgramCopy, kind, memory, place, bytes, microseconds)

using ProgramStep = std::variant<ProgramLaunch, ProgramCopy>;

struct ProgramRun {
    std::optional<ProcessEnding> ending; ///< None where the program did not build, or was only to be built.
    bool wasBuildCached = false;
    bool sawUnoptimisedCode = false; ///< A check did, in a build with -G.
    std::vector<ProgramStep> steps;  ///< The first limits::programSteps of them.
    std::uint64_t launchCount = 0;
    std::vector<Finding> findings;
    std::vector<Finding> hints;
    std::optional<Profile> profile;    ///< Of all launches together.
    std::optional<LineCoverage> lines; ///< Likewise, after a check, where they are known of each.
    std::optional<fs::path> recordedProject;
};
KP_MEMBERS(ProgramRun, ending, wasBuildCached, sawUnoptimisedCode, steps, launchCount, findings, hints, profile, lines,
           recordedProject)

/// Each is called on the thread that runs the program, but for onProgress, which any thread may call.
struct ProgramEvents {
    /// The compiler's messages, and Kernelpad's own notes on the build and the run.
    std::function<void(const Diagnostic&)> onDiagnostic = [](const Diagnostic&) {};
    std::function<void()> onStarted = [] {};
    /// On a simulator as each ends, and on NVIDIA's runtime once the program has.
    std::function<void(const ProgramStep&)> onStep = [](const ProgramStep&) {};
    /// All so far, whenever there is a new one, so that a run that is stopped does not lose them.
    std::function<void(const std::vector<Finding>&)> onFindings = [](const std::vector<Finding>&) {};
    std::function<void(const ProgramLaunch& running, double fraction)> onProgress = [](const ProgramLaunch&, double) {};
};

} // namespace kp

#pragma once

#include "core/base/child_process.h"
#include "core/machine/run_flow.h"
#include "core/program/program_build.h"
#include "core/ptx/outline.h"

namespace kp {

struct ProgramRequest {
    ProgramSources sources;
    std::vector<std::string> arguments;
    DeviceInfo device;
    SimulationOptions simulation;
    ChildStreams streams;
};

struct ProgramLaunch {
    std::string kernel;
    SourceLine place; ///< Of the launch in the host code; line 0 where that is not known.
    Dim3 grid;
    Dim3 block;
};

struct ProgramRun {
    std::optional<ProcessEnding> ending; ///< None where the program did not build.
    /// Not known where the program ran on NVIDIA's runtime.
    std::optional<std::vector<ProgramLaunch>> launches;
    std::vector<Finding> findings;
};

/// Builds a whole program and runs it, with the user's rights and in the current folder. On a GPU of this machine it
/// links NVIDIA's runtime, and on a simulator the stand-in. Throws as buildProgram() does, and Error for a stop.
ProgramRun runProgram(RunFlow& flow, const ProgramRequest& request,
                      const std::function<void(const Diagnostic&)>& onDiagnostic, const std::stop_token& stop = {});

} // namespace kp

#pragma once

#include "core/compile/nvcc/work_folder.h"
#include "core/program/program_build.h"

namespace kp {

struct LinkRequest {
    const Environment& environment;
    std::string compiler; ///< As nvccIdentity() gives it.
    Runtime runtime = Runtime::StandIn;
    ByteView runtimeObject; ///< From mainRuntimeObject().
    bool linksSeparately = false;
    std::vector<std::string> options; ///< For nvcc.
    std::vector<fs::path> objects;
    const WorkFolder& folder;
};

struct LinkResult {
    std::optional<Bytes> executable;
    std::string log;
    std::vector<std::string> refusedFunctions; ///< The stand-in lacks them, so that a call of one ends the run.
};

/// The stand-in, or the watcher for NVIDIA's runtime. Empty where that lacks CUPTI.
Bytes mainRuntimeObject(const Environment& environment, const std::string& compiler, Runtime runtime,
                        const BuildOptions& options, const std::stop_token& stop);

inline fs::path linkedProgramIn(const WorkFolder& folder) {
    return folder.path() / "program";
}

/// Links a program's objects with its runtime, and with those of NVIDIA's libraries that it turns out to use.
LinkResult linkProgram(const LinkRequest& request, const std::stop_token& stop);

} // namespace kp

#pragma once

#include "core/program/program.h"
#include "core/worker/environment.h"

namespace kp {

/// Memory that a program's kernels can reach.
struct LiveMemory {
    std::string name; ///< The host's name for the pointer, such as "d_a"; empty where that is not known.
    DeviceRange range;
    std::string symbol; ///< Set where it is a __device__, __constant__ or __managed__ variable of the launch's module.
};

/// A program just before one of its launches.
struct LaunchMoment {
    ProgramLaunch launch;
    KernelLaunch call;
    Kernel kernel;                   ///< As readBinary() gives it, without the parameters' names and types.
    fs::path source;                 ///< The one of `sources` that the kernel was compiled in.
    ProgramSources sources;          ///< With the include folders and the options that the build needed.
    bool isLinkedSeparately = false; ///< Its device code was built with -rdc.
    std::vector<LiveMemory> memory;
    std::map<TextureHandle, TextureImage> textures;
};

/// Saves one launch of a program as a project.
class LaunchRecorder {
public:
    /// Reads what the launch can reach. Throws Error, saying why, for one that cannot be recorded.
    LaunchRecorder(const Environment& environment, const LaunchMoment& moment, Device& device, const fs::path& folder,
                   const std::stop_token& stop);

    /// Call it once the launch has run. Gives the project file.
    fs::path finish(const RunResult& result);
};

} // namespace kp

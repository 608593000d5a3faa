#pragma once

#include "core/program/program.h"
#include "core/program/tensor_maps.h"
#include "core/worker/environment.h"

namespace kp {

/// Memory that a program's kernels can reach.
struct LiveMemory {
    std::string name; ///< The host's name for the pointer, such as "d_a"; empty where that is not known.
    DeviceRange range;
    std::string symbol; ///< Set where it is a __device__, __constant__ or __managed__ variable of the launch's module.
    std::string lastWriter; ///< As in ProgramAllocation.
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
    DeviceInfo device;
    KnownTensorMaps tensorMaps;
};

struct Recording {
    fs::path project;
    std::vector<std::string> notes; ///< What the user should know of it, such as why it expects nothing.
};

/// Saves one launch of a program as a project. Where it throws, it leaves nothing in the folder.
class LaunchRecorder {
public:
    /// Reads what the launch can reach. Throws Error, saying why, for one that cannot be recorded.
    LaunchRecorder(const Environment& environment, const LaunchMoment& moment, Device& device, const fs::path& folder,
                   const std::stop_token& stop);
    ~LaunchRecorder();

    /// Call it once the launch has run. It runs the project, and throws Error unless that does what the launch did.
    Recording finish(const RunResult& result);

private:
    class Job;
    std::unique_ptr<Job> m_job;
};

} // namespace kp

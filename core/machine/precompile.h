#pragma once

#include "core/machine/build_flow.h"

namespace kp {

struct PrecompileRequest {
    std::vector<fs::path> paths; ///< Sources, projects, and folders to search for both.
    std::vector<Target> targets; ///< Without any, each project's own.
    std::vector<Define> defines; ///< Added to each project's.
    unsigned jobs = 0;           ///< 0 for one on each core.
};

struct PrecompileOutcome {
    enum class Status { Compiled, UpToDate, Failed };

    fs::path file;
    Target target;
    Status status = Status::Failed;
    std::string id;      ///< Of the entry.
    std::string problem; ///< The first error, or why the build could not be stored.
    double milliseconds = 0;
};

using PrecompileProgress = std::function<void(const PrecompileOutcome& latest, std::size_t done, std::size_t total)>;

/// Fills the cache, in parallel. One failure costs only itself. `onProgress` is called by one thread at a time.
/// Throws Error where there is nothing to compile, and for a stop.
std::vector<PrecompileOutcome> precompile(const Environment& environment, const PrecompileRequest& request,
                                          const PrecompileProgress& onProgress, const std::stop_token& stop = {});

/// One for each kind of GPU in the list.
std::vector<Target> targetsOfGpus(const DeviceList& devices);

/// targetsFor() the first GPU. It asks the driver only when the project names no target, since that takes a worker and
/// far longer than a hit does.
std::vector<Target> targetsOnThisMachine(const Project& project, const Environment& environment);

} // namespace kp

#pragma once

#include "core/worker/environment.h"

/// Workers for a stranger's source. They have no network, and open only the files that their job takes.
namespace kp {

struct CompilerRights {
    std::vector<fs::path> readable; ///< Files, and folders with all that is in them.
    fs::path nvccFolder;            ///< The one place where nvcc may write. Without it, only NVRTC can compile.
};

/// The same machine, whose workers confine themselves. They can reach no GPU.
Environment withConfinedWorkers(Environment environment, const CompilerRights& rights);

/// The worker's side, for a process with one thread. Throws std::system_error.
void confineWorker(WorkerRole role, const Toolkit& toolkit, const CompilerRights& rights);

} // namespace kp

#pragma once

#include "core/toolkit/toolkit.h"
#include "core/worker/server.h"

namespace kp {

/// What the workflows use of this machine. Tests make their own.
struct Environment {
    ToolkitSearch toolkit;
    fs::path cacheRoot;
    std::vector<std::string> workerCommand;
    fs::path historyFile;

    /// From the environment variables, with the `kpad` beside this program as the worker. It starts nothing.
    static Environment detect();

    std::vector<std::string> commandFor(WorkerRole role) const;
};

} // namespace kp

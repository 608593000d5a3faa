#pragma once

#include "core/toolkit/toolkit.h"
#include "core/worker/server.h"
#include <functional>

namespace kp {

/// What the workflows use of this machine. Tests make their own.
struct Environment {
    ToolkitSearch toolkit;
    fs::path cacheRoot;
    std::vector<std::string> workerCommand;
    fs::path historyFile;
    fs::path devicesFile; ///< The user's remote devices.
    fs::path lessonsFolder;
    /// Is told what a remote device says while it starts, such as that it waits in a queue. Any thread may call it.
    std::function<void(const std::string& line)> onNotice = [](const std::string&) {};

    /// From the environment variables, with the `kpad` beside this program as the worker. It starts nothing.
    static Environment detect();

    std::vector<std::string> commandFor(WorkerRole role) const;
};

} // namespace kp

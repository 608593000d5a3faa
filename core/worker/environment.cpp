#include "core/worker/environment.h"

#include "core/base/user_folders.h"

namespace kp {

Environment Environment::detect() {
    return {findToolkit(),
            cacheFolder(),
            {executablePath().parent_path() / "kpad", "worker"},
            dataFolder() / "history.sqlite",
            configFolder() / "devices.toml",
            dataFolder() / "lessons"};
}

std::vector<std::string> Environment::commandFor(WorkerRole role) const {
    std::vector<std::string> command = workerCommand;
    command.emplace_back(role == WorkerRole::Compile ? "--compile" : "--once");
    if (toolkit.found) // The cache key names this toolkit, so the worker must not search for itself.
        command.push_back("--toolkit=" + toolkit.found->root.string());
    return command;
}

} // namespace kp

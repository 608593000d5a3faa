#include "core/workflow/environment.h"

#include "core/base/user_folders.h"

namespace kp {

Environment Environment::detect() {
    return {findToolkit(),
            cacheFolder(),
            {executablePath().parent_path() / "kpad", "worker"},
            dataFolder() / "history.sqlite"};
}

std::vector<std::string> Environment::commandFor(WorkerRole role) const {
    std::vector<std::string> command = workerCommand;
    if (role == WorkerRole::Compile)
        command.emplace_back("--compile");
    if (toolkit.found) // The cache key names this toolkit, so the worker must not search for itself.
        command.push_back("--toolkit=" + toolkit.found->root.string());
    return command;
}

} // namespace kp

#pragma once

#include "core/device/launch_plan.h"
#include "core/device/run_result.h"
#include "core/gpu/snapshot.h"

#include <list>

namespace kp {

/// Sets `log` to the driver's. Throws Error with the driver's reason and log when it does not load.
ModuleHandle loadModule(const ModuleImage& image, std::string& log);
/// Nothing for a variable that was optimised away.
std::optional<DeviceRange> findGlobal(CUmodule module, const std::string& symbol);

struct LoadedModule {
    std::string id;
    JitOptions jit;
    ModuleHandle handle;
    /// Its variables as they were on loading. Reusing a module must not reuse what a kernel left in them.
    std::vector<Snapshot> variables;
    ModuleLoad load;
};

/// The few modules that were used last.
class ModuleCache {
public:
    explicit ModuleCache(ServiceKernels& services) : m_services(services) {}

    /// The module, with its variables as new. Throws Error with the driver's reason and log when it does not load.
    std::shared_ptr<const LoadedModule> acquire(const ModuleImage& image, const std::string& symbol);

private:
    LoadedModule load(const ModuleImage& image, const std::string& symbol);
    bool restore(const LoadedModule& module);

    ServiceKernels& m_services;
    std::list<std::shared_ptr<LoadedModule>> m_modules; ///< The most recently used comes first.
};

} // namespace kp

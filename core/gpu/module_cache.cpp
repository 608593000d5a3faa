#include "core/gpu/module_cache.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/ptx/outline.h"

#include <algorithm>

namespace kp {
namespace {

constexpr std::size_t mostModules = 16;
constexpr std::uint64_t mostVariableBytes = 256U << 20U;

/// The driver's options are an array of pointers, most of which hold integers.
class JitSettings {
public:
    explicit JitSettings(const ModuleImage& image) {
        add(CU_JIT_INFO_LOG_BUFFER, std::bit_cast<std::uintptr_t>(m_info.data()));
        add(CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, m_info.size() - 1);
        add(CU_JIT_ERROR_LOG_BUFFER, std::bit_cast<std::uintptr_t>(m_errors.data()));
        add(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, m_errors.size() - 1);
        if (!image.cubin.empty())
            return;
        add(CU_JIT_LOG_VERBOSE, 1);
        add(image.jit.isDebug ? CU_JIT_GENERATE_DEBUG_INFO : CU_JIT_GENERATE_LINE_INFO, 1);
        add(CU_JIT_OPTIMIZATION_LEVEL, image.jit.isDebug ? 0 : image.jit.optimizationLevel);
        if (image.jit.maxRegisters != 0)
            add(CU_JIT_MAX_REGISTERS, image.jit.maxRegisters);
    }

    CUresult load(CUmodule& module, const void* image) {
        return DriverApi::instance().cuModuleLoadDataEx(&module, image, static_cast<unsigned>(m_options.size()),
                                                        m_options.data(), m_values.data());
    }

    std::string log() const { return std::string(trim(fmt::format("{}\n{}", m_errors.data(), m_info.data()))); }

private:
    void add(CUjit_option option, std::uintptr_t value) {
        m_options.push_back(option);
        m_values.push_back(std::bit_cast<void*>(value));
    }

    static constexpr std::size_t logBytes = 64U << 10U;
    std::vector<char> m_info = std::vector<char>(logBytes);
    std::vector<char> m_errors = std::vector<char>(logBytes);
    std::vector<CUjit_option> m_options;
    std::vector<void*> m_values;
};

[[noreturn]] void refuseModule(CUresult result, const ModuleImage& image, const std::string& log) {
    const std::string reason = DriverApi::instance().describe(result);
    if (result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION) {
        throw missing("The driver is older than NVRTC, and cannot read its PTX. Choose an sm_ target, or update the "
                      "driver.\n{}",
                      log);
    }
    throw badInput("The driver cannot load the build for {}: {}.{}{}", image.target.name(), reason,
                   log.empty() ? "" : "\n", log);
}

std::uint64_t variableBytes(const LoadedModule& module) {
    std::uint64_t total = 0;
    for (const Snapshot& variable : module.variables)
        total += variable.live().bytes;
    return total;
}

} // namespace

ModuleHandle loadModule(const ModuleImage& image, std::string& log) {
    JitSettings settings(image);
    CUmodule handle = nullptr;
    const CUresult result =
        settings.load(handle, image.cubin.empty() ? static_cast<const void*>(image.ptx.c_str()) : image.cubin.data());
    log = settings.log();
    if (result != CUDA_SUCCESS)
        refuseModule(result, image, log);
    return ModuleHandle(handle);
}

std::optional<DeviceRange> findGlobal(CUmodule module, const std::string& symbol) {
    const DriverApi& driver = DriverApi::instance();
    CUdeviceptr address = 0;
    std::size_t bytes = 0;
    const CUresult found = driver.cuModuleGetGlobal(&address, &bytes, module, symbol.c_str());
    if (found == CUDA_ERROR_NOT_FOUND)
        return std::nullopt;
    driver.check(found, "cuModuleGetGlobal");
    return DeviceRange{address, bytes};
}

std::shared_ptr<const LoadedModule> ModuleCache::acquire(const ModuleImage& image, const std::string& symbol) {
    const auto known = std::find_if(m_modules.begin(), m_modules.end(), [&](const auto& module) {
        return module->id == image.id && module->jit == image.jit;
    });
    if (known != m_modules.end()) {
        m_modules.splice(m_modules.begin(), m_modules, known);
        (*known)->load.wasReused = true;
        if (restore(**known))
            return *known;
        m_modules.pop_front();
    }
    m_modules.remove_if([](const auto& module) { return variableBytes(*module) > mostVariableBytes; });
    if (m_modules.size() >= mostModules)
        m_modules.pop_back();
    return m_modules.emplace_front(std::make_shared<LoadedModule>(load(image, symbol)));
}

/// Returns false when a wild write has spoilt a snapshot.
bool ModuleCache::restore(const LoadedModule& module) {
    std::vector<const Snapshot*> snapshots;
    for (const Snapshot& variable : module.variables) {
        variable.restore();
        snapshots.push_back(&variable);
    }
    const std::vector<bool> changed = findChanged(snapshots, m_services);
    return std::find(changed.begin(), changed.end(), true) == changed.end();
}

LoadedModule ModuleCache::load(const ModuleImage& image, const std::string& symbol) {
    const Stopwatch watch;
    std::string log;
    LoadedModule module{image.id, image.jit, loadModule(image, log)};
    CUmodule handle = module.handle.get();
    CUfunction function = nullptr; // The driver loads code lazily, so this is part of the load time.
    KP_CUDA(cuModuleGetFunction, &function, handle, symbol.c_str());
    module.load = {.milliseconds = watch.milliseconds(), .jitLog = log};

    PtxOutline outline = outlinePtx(image.ptx);
    std::vector<std::string>& names = outline.globalVariables;
    names.insert(names.end(), outline.constantVariables.begin(), outline.constantVariables.end());
    for (const std::string& name : names) {
        if (name.starts_with("$str") || name.starts_with("__unnamed_")) // String literals.
            continue;
        if (const auto variable = findGlobal(handle, name))
            module.variables.emplace_back(*variable, m_services);
    }
    return module;
}

} // namespace kp

#include "core/machine/doctor.h"

#include "core/base/error.h"
#include "core/base/private_folders.h"
#include "core/base/text.h"
#include "core/base/tool_run.h"
#include "core/base/units.h"
#include "core/machine/gpu_support.h"
#include "core/toolkit/cutlass.h"

#include <algorithm>

namespace kp {
namespace {

constexpr const char* fetchAdvice = "Run 'kpad doctor --install', or set KERNELPAD_CUDA to a full CUDA Toolkit.";

MachineCheck checkCompiler(const ToolkitSearch& search, std::span<const Target> targets) {
    if (!search.found) {
        return {"Compiler", Health::Missing, "No NVRTC",
                fmt::format("NVRTC {} or later was not found, so nothing can be compiled. {}", oldestNvrtc.toString(),
                            join(search.skipped, " ")),
                fetchAdvice};
    }
    const std::string name = "NVRTC " + search.found->version.toString();
    if (targets.empty())
        return {"Compiler", Health::Missing, name + " does not load", search.found->nvrtc.string(), fetchAdvice};
    return {"Compiler", Health::Good, name,
            fmt::format("{} to {}, in {}", targets.front().name(), targets.back().name(), search.found->root.string())};
}

/// Whether NVRTC's reads go through the FileGate. Only a worker can tell, and it refuses this build where they do not.
bool takesUnsavedHeaders(BuildFlow& flow, const Target& target) {
    const fs::path source = "/nonexistent/probe.cu";
    try {
        flow.build({.project = Project::forSource(source),
                    .unsavedFiles = {{source, "#include \"probe.h\"\n"}, {"/nonexistent/probe.h", "#error enough\n"}},
                    .usesCache = false},
                   target);
        return true;
    } catch (const Error& failure) {
        return failure.kind() != ErrorKind::Missing;
    }
}

MachineCheck checkHeaders(const Toolkit& toolkit) {
    const std::vector<std::string> absent = toolkit.absentHeaders();
    if (absent.empty())
        return {"Headers", Health::Good, "CUDA runtime and CCCL", toolkit.includeFolders.front().string()};
    return {"Headers", Health::Limited, "Incomplete", fmt::format("The toolkit lacks {}.", join(absent, ", ")),
            fetchAdvice};
}

MachineCheck checkGpu(const DeviceInfo& gpu, CudaVersion driver) {
    const Target own{gpu.capability};
    std::string advice = gpu.obstacle;
    if (advice.empty() && gpu.substituteTarget) {
        advice = fmt::format("This NVRTC lacks {}, so kernels are built for {}. {}", own.name(),
                             gpu.substituteTarget->name(), howToFetch(versionThatSuits(gpu.capability, driver)));
    }
    return {"GPU", advice.empty() ? Health::Good : Health::Limited, gpu.name,
            fmt::format("gpu:{}, {}, {}, driver for CUDA {}", gpu.id.index, own.name(), formatBytes(gpu.memoryBytes),
                        driver.toString()),
            advice};
}

MachineCheck checkSimulator() {
    return {"Simulator", Health::Good, "On this CPU", "Runs, checks and profiles kernels without a GPU."};
}

MachineCheck checkTimer(const Toolkit& toolkit) {
    if (toolkit.cupti)
        return {"Timer", Health::Good, "CUPTI", toolkit.cupti->string()};
    return {"Timer", Health::Limited, "Events only", "Without CUPTI, times read a few µs too long.", fetchAdvice};
}

MachineCheck checkNvcc(const Toolkit& toolkit) {
    constexpr const char* loss = "Whole programs cannot be built.";
    try {
        toolkit.requiredNvcc();
    } catch (const Error& absence) {
        return {"nvcc", Health::Limited, "No nvcc", loss, absence.what()};
    }
    const ToolResult host = runTool({"g++", "-dumpfullversion"}, {});
    if (!host.succeeded)
        return {"nvcc", Health::Limited, "No g++", loss, "nvcc needs g++ on the PATH. Install the package g++."};
    return {"nvcc", Health::Good, fmt::format("nvcc with g++ {}", trim(host.output)),
            fmt::format("Whole programs can be built, with {}", toolkit.nvcc->string())};
}

/// Few need it, so its absence limits nothing.
MachineCheck checkCutlass(const Toolkit& toolkit) {
    if (toolkit.cutlassFolders.empty())
        return {
            "CUTLASS", Health::Good, "Not installed",
            "For CuTe and CUTLASS, give their folder with -I or CUTLASS_PATH, or run 'kpad doctor --install-cutlass'."};
    const fs::path& headers = toolkit.cutlassFolders.front();
    return {"CUTLASS", Health::Good, "CUTLASS " + cutlassVersionIn(headers), headers.string()};
}

MachineCheck checkCache(const fs::path& root) {
    try {
        createPrivateFolder(root);
        const AtomicFile neverCommitted(root / "probe", FileRole::Disposable);
        return {"Cache", Health::Good, "Writable", root.string()};
    } catch (const Error&) {
        return {"Cache", Health::Limited, "Not writable", root.string(),
                "Builds will not be kept. Set KERNELPAD_CACHE_DIR to a folder that you can write."};
    }
}

} // namespace

std::vector<MachineCheck> checkMachine(const Environment& environment, BuildFlow& flow, std::span<const Target> targets,
                                       const DeviceList& devices) {
    const std::optional<Toolkit>& toolkit = environment.toolkit.found;
    std::vector<MachineCheck> checks{checkCompiler(environment.toolkit, targets)};
    if (!targets.empty() && !takesUnsavedHeaders(flow, targets.front())) {
        checks.push_back({"Includes", Health::Limited, "From the disk only",
                          "Kernelpad cannot redirect this NVRTC's reads. Its builds are not cached, and those that "
                          "need an unsaved or adapted header are refused.",
                          "Compile with nvcc, or set KERNELPAD_CUDA to another CUDA Toolkit."});
    }
    if (toolkit)
        checks.push_back(checkHeaders(*toolkit));
    for (const DeviceInfo& gpu : devices.gpus)
        checks.push_back(checkGpu(gpu, devices.driverVersion));
    if (devices.gpus.empty()) {
        checks.push_back({"GPU", Health::Limited, "No GPU", devices.problem,
                          "Kernels run on the CPU simulator. Only timing them needs an NVIDIA GPU and its driver."});
    }
    checks.push_back(checkSimulator());
    if (toolkit)
        checks.push_back(checkTimer(*toolkit));
    if (environment.toolkit.disassemblers.empty())
        checks.push_back({"SASS", Health::Limited, "No nvdisasm", "Machine code cannot be shown, nor a time predicted.",
                          fetchAdvice});
    if (toolkit)
        checks.insert(checks.end(), {checkNvcc(*toolkit), checkCutlass(*toolkit)});
    checks.push_back(checkCache(environment.cacheRoot));
    return checks;
}

} // namespace kp

#include "core/toolkit/toolkit.h"

#include "core/base/embedded.h"
#include "core/base/error.h"
#include "core/base/sha256.h"
#include "core/base/text.h"
#include "core/base/tool_run.h"
#include "core/base/user_folders.h"
#include "core/toolkit/build_id.h"
#include "core/toolkit/cutlass.h"

#include <algorithm>
#include <sstream>

namespace kp {
namespace {

constexpr auto libraryFolders =
    std::to_array<const char*>({"lib64", "lib", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu"});

/// Conda links a toolkit's libraries into its lib folder, but leaves the headers in that of the target.
constexpr auto headerFolders =
    std::to_array<const char*>({"include", "targets/x86_64-linux/include", "targets/sbsa-linux/include"});

bool isPresent(const fs::path& path) {
    std::error_code ignored;
    return fs::exists(path, ignored);
}

std::optional<fs::path> firstPresent(std::initializer_list<fs::path> paths) {
    const auto* found = std::find_if(paths.begin(), paths.end(), isPresent);
    return found == paths.end() ? std::nullopt : std::optional(*found);
}

std::optional<fs::path> findOnPath(std::string_view program) {
    std::istringstream folders(environmentVariable("PATH").value_or(""));
    for (std::string folder; std::getline(folders, folder, ':');) {
        std::error_code absent;
        fs::path found = fs::canonical(fs::path(folder) / program, absent);
        if (!absent)
            return found;
    }
    return std::nullopt;
}

/// The built-ins library is the one file whose name gives the minor version in toolkits and wheels alike.
std::optional<CudaVersion> versionOfBuiltins(std::string_view name) {
    constexpr std::string_view stem = "libnvrtc-builtins.so.";
    if (!name.starts_with(stem))
        return std::nullopt;
    name.remove_prefix(stem.size());
    const auto dot = name.find('.');
    const auto major = parseUnsigned(name.substr(0, dot));
    const auto minor = dot == std::string_view::npos ? std::nullopt : parseUnsigned(name.substr(dot + 1));
    if (!major || !minor)
        return std::nullopt;
    return CudaVersion{static_cast<int>(*major), static_cast<int>(*minor)};
}

std::optional<Toolkit> newestNvrtcIn(const fs::path& root, const fs::path& folder) {
    std::optional<Toolkit> newest;
    for (const fs::directory_entry& file : listFolder(folder)) {
        const auto version = versionOfBuiltins(file.path().filename().native());
        if (!version || (newest && newest->version > *version))
            continue;
        // CUDA 11 named its library by both numbers; such a toolkit is found in order to be called too old.
        const auto nvrtc =
            firstPresent({folder / fmt::format("libnvrtc.so.{}", version->major), folder / "libnvrtc.so"});
        if (nvrtc)
            newest = Toolkit{.root = root, .version = *version, .nvrtc = *nvrtc, .nvrtcBuiltins = file.path()};
    }
    return newest;
}

fs::path headerFolderOf(const fs::path& root) {
    const auto* found =
        std::ranges::find_if(headerFolders, [&](const char* each) { return isPresent(root / each / "cuda_fp16.h"); });
    return root / (found != headerFolders.end() ? *found : headerFolders.front());
}

/// For a folder that is no toolkit: which file it lacks, where it has NVRTC's main library. Else empty.
std::string describeAbsentBuiltins(const fs::path& root) {
    for (const char* folder : libraryFolders) {
        for (const int major : {newestKnownNvrtc.major, oldestNvrtc.major}) {
            if (const fs::path nvrtc = root / folder / fmt::format("libnvrtc.so.{}", major); isPresent(nvrtc))
                return fmt::format("{} needs libnvrtc-builtins.so.{}.* beside it, which is missing.", nvrtc.string(),
                                   major);
        }
    }
    return {};
}

std::optional<Toolkit> toolkitAt(const fs::path& root) {
    for (const char* folder : libraryFolders) {
        auto toolkit = newestNvrtcIn(root, root / folder);
        if (!toolkit)
            continue;
        const fs::path include = headerFolderOf(root);
        for (const fs::path& headers : {include, include / "cccl"}) {
            if (isPresent(headers))
                toolkit->includeFolders.push_back(headers);
        }
        const std::string cupti = fmt::format("libcupti.so.{}", toolkit->version.major);
        toolkit->cupti = firstPresent({root / folder / cupti, root / "extras/CUPTI/lib64" / cupti});
        toolkit->nvcc = firstPresent({root / "bin/nvcc"});
        return toolkit;
    }
    return std::nullopt;
}

std::string runFetchScript(const std::string& cutlassFolder, const std::stop_token& stop) {
    std::string script;
    for (const char* part : {"dev/messages", "dev/wheels", "dev/toolkit", "fetch"})
        script += embeddedText(fmt::format("packaging/{}.sh", part));
    const ToolResult result = runTool({"bash", "-c", script, "kpad", cutlassFolder}, {.stop = stop});
    std::string account(trim(replaceAll(replaceAll(result.output, "==> ", ""), "kpad: ", "")));
    if (!result.succeeded)
        throw missing("{}", account);
    return account;
}

} // namespace

bool Toolkit::ownsHeader(std::string_view path) const {
    return std::any_of(includeFolders.begin(), includeFolders.end(),
                       [&](const fs::path& folder) { return path.starts_with(folder.native() + '/'); });
}

std::vector<std::string> Toolkit::absentHeaders() const {
    std::vector<std::string> absent;
    for (const char* header : {"cuda_fp16.h", "crt/mma.h", "cub/block/block_reduce.cuh"}) {
        if (std::ranges::none_of(includeFolders, [&](const fs::path& folder) { return isPresent(folder / header); }))
            absent.emplace_back(header);
    }
    return absent;
}

const fs::path& Toolkit::requiredNvcc() const {
    if (nvcc)
        return *nvcc;
    if (environmentVariable("KERNELPAD_CUDA")) {
        throw missing("nvcc was not found in {}, which KERNELPAD_CUDA names. Put nvcc on the PATH, or unset that "
                      "variable and run 'kpad doctor --install'.",
                      root.string());
    }
    if (version.major < 13) {
        throw missing("nvcc was not found, and NVIDIA's wheels of CUDA 12 have none. Install CUDA Toolkit {} and put "
                      "its bin folder on the PATH. Where the driver and the GPU allow CUDA 13, 'kpad doctor --install' "
                      "can fetch that instead.",
                      version.toString());
    }
    throw missing("nvcc was not found. Run 'kpad doctor --install' to fetch it, or put a CUDA Toolkit's bin folder on "
                  "the PATH.");
}

const Toolkit& ToolkitSearch::required() const {
    if (found)
        return *found;
    throw missing("NVRTC {} or later was not found, so nothing can be compiled. {}Run 'kpad doctor --install' to "
                  "fetch it, or set KERNELPAD_CUDA to the folder of a CUDA Toolkit.",
                  oldestNvrtc.toString(), skipped.empty() ? "" : join(skipped, " ") + ' ');
}

fs::path privateToolkitFolder() {
    return dataFolder() / "cuda";
}

std::vector<fs::path> toolkitCandidates() {
    if (const auto chosen = environmentVariable("KERNELPAD_CUDA"))
        return {absolutePath(*chosen)};
    std::vector<fs::path> candidates{privateToolkitFolder()};
    for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
        if (const auto folder = environmentVariable(variable))
            candidates.push_back(absolutePath(*folder));
    }
    if (const auto nvcc = findOnPath("nvcc"))
        candidates.push_back(nvcc->parent_path().parent_path());
    candidates.insert(candidates.end(), {"/usr/local/cuda", "/opt/cuda", "/usr"});
    if (const auto wheels = environmentVariable("KERNELPAD_WHEEL_CUDA")) // The Python package sets it.
        candidates.push_back(absolutePath(*wheels));
    return candidates;
}

ToolkitSearch findToolkit(std::span<const fs::path> candidates) {
    ToolkitSearch search;
    for (const fs::path& candidate : candidates) {
        // Resolved, so that /usr/local/cuda and the folder that it links to share cache entries.
        std::error_code absent;
        const fs::path root = fs::canonical(candidate, absent);
        auto toolkit = absent ? std::nullopt : toolkitAt(root);
        if (toolkit && toolkit->version >= oldestNvrtc) {
            const bool isComplete = toolkit->absentHeaders().empty();
            if (isComplete || !search.found)
                search.found = std::move(toolkit);
            if (isComplete)
                break;
            continue;
        }
        std::string reason =
            toolkit ? fmt::format("{} has NVRTC {}, which is too old.", root.string(), toolkit->version.toString())
                    : describeAbsentBuiltins(candidate);
        if (reason.empty() && candidates.size() == 1)
            reason = fmt::format("There is none in {}.", candidate.string());
        if (!reason.empty() && std::ranges::count(search.skipped, reason) == 0)
            search.skipped.push_back(reason);
    }
    if (search.found)
        search.found->cutlassFolders = findCutlass();
    return search;
}

ToolkitSearch findToolkit() {
    ToolkitSearch search = findToolkit(toolkitCandidates());
    const auto inToolkit = [](const fs::path& root) { return firstPresent({root / "bin/nvdisasm"}); };
    for (const std::optional<fs::path>& nvdisasm : {search.found ? inToolkit(search.found->root) : std::nullopt,
                                                    findOnPath("nvdisasm"), inToolkit(privateToolkitFolder())}) {
        if (nvdisasm && std::ranges::count(search.disassemblers, *nvdisasm) == 0)
            search.disassemblers.push_back(*nvdisasm);
    }
    search.nsightCompute = findOnPath("ncu");
    if (!search.nsightCompute && search.found)
        search.nsightCompute = firstPresent({search.found->root / "bin/ncu"});
    if (search.found && !search.found->nvcc)
        search.found->nvcc = findOnPath("nvcc");
    return search;
}

std::string compilerIdentity(const Toolkit& toolkit) {
    return fmt::format("NVRTC {} {} {}", toolkit.version.toString(), buildIdOf(toolkit.nvrtc),
                       buildIdOf(toolkit.nvrtcBuiltins));
}

std::string nvccIdentity(const Toolkit& toolkit) {
    const fs::path& nvcc = toolkit.requiredNvcc();
    const std::string banner = runTool({nvcc, "--version"}, {}).output;
    constexpr std::string_view mark = "release ";
    const auto start = banner.find(mark);
    if (start == std::string::npos)
        throw missing("{} does not run: {}", nvcc.string(), quote(trim(banner)));
    ListHasher hasher;
    hasher.add(banner);
    const fs::path folder = nvcc.parent_path();
    for (const fs::path& part : {nvcc, folder / "nvcc.profile", folder / "ptxas", folder / "../nvvm/bin/cicc",
                                 folder / "../nvvm/libdevice/libdevice.10.bc", findOnPath("gcc").value_or("")})
        hasher.add(fileIdentity(part).value_or(""));
    const std::string_view release = std::string_view(banner).substr(start + mark.size());
    return fmt::format("nvcc {} {}", release.substr(0, release.find_first_of(", \n")), hasher.hex());
}

std::string_view releaseIn(std::string_view identity) {
    return identity.substr(0, identity.find(' ', identity.find(' ') + 1));
}

std::string howToFetch(CudaVersion version) {
    return fmt::format("To get CUDA {0}, {1}run 'KERNELPAD_CUDA_VERSION={0} kpad doctor --install' on this machine.",
                       version.toString(), environmentVariable("KERNELPAD_CUDA") ? "unset KERNELPAD_CUDA and " : "");
}

std::string describeFetch() {
    return fmt::format("This downloads NVIDIA's CUDA compilers from the Python Package Index, a few hundred megabytes, "
                       "into {}. They come under "
                       "NVIDIA's licence: https://docs.nvidia.com/cuda/eula/",
                       privateToolkitFolder().string());
}

std::string fetchToolkit(const std::stop_token& stop) {
    return runFetchScript("", stop);
}

std::string fetchCutlass(const std::stop_token& stop) {
    const std::vector<fs::path> found = findCutlass();
    return found.empty() ? runFetchScript(privateCutlassFolder(), stop)
                         : fmt::format("CUTLASS is in {}.", found.front().parent_path().string());
}

} // namespace kp

#include "core/compile/cached_builds.h"

#include "core/base/error.h"
#include "core/base/sha256.h"
#include "core/base/user_folders.h"
#include "core/compile/nvcc/nvcc_options.h"
#include "core/compile/nvrtc_options.h"

namespace kp {

std::vector<std::string> compilerOptions(const CompileRequest& request, const Toolkit& toolkit) {
    if (request.options.compiler == CompilerKind::Nvrtc)
        return nvrtcOptions(request, toolkit);
    std::vector<std::string> words = nvccOptions(request);
    for (const fs::path& folder : includeFoldersOf(request))
        words.push_back("--include-path=" + folder.string());
    return words;
}

/// The options are those that the compiler is really given, so none can be forgotten here. The path counts because it
/// is in the binary's line table and decides where quoted includes are sought.
CacheKey buildKey(std::string recipe, const std::string& compiler, std::span<const CompileRequest> sources,
                  const Toolkit& toolkit) {
    const CompileRequest& first = sources.front();
    CacheKey key{{"recipe", std::move(recipe)}, {"compiler", compiler}};
    for (const CompileRequest& each : sources)
        key.insert(key.end(), {{"path", each.sourcePath}, {"source", sha256Hex(each.source)}});
    for (const Define& define : first.options.defines)
        key.push_back({"define", define.toString()});
    for (std::string& option : compilerOptions(first, toolkit))
        key.push_back({"option", std::move(option)});
    for (const std::string& instance : first.options.instances)
        key.push_back({"instance", instance});
    if (!toolkit.cutlassFolders.empty())
        key.push_back({"environment", "CUTLASS=" + toolkit.cutlassFolders.front().string()});
    const bool namesPaths = dependsOnSurroundings(first.options);
    if (namesPaths)
        key.push_back({"working folder", first.workingFolder});
    if (first.options.compiler == CompilerKind::Nvcc) {
        for (const auto& [name, value] : nvccEnvironment())
            key.push_back({"environment", fmt::format("{}={}", name, value)});
        if (namesPaths)
            key.push_back({"environment", "PATH=" + environmentVariable("PATH").value_or("")});
    }
    return key;
}

CachedBuild::CachedBuild(CacheLookup found, bool needsHostCode) : lookup(std::move(found)) {
    if (lookup.sawDamage)
        damage = "the cached entry was damaged";
    if (!lookup.entry)
        return;
    try {
        Build decoded = fromCacheEntry(*lookup.entry);
        if (needsHostCode && !decoded.host)
            throw badInput("It holds no host code.");
        build = std::move(decoded);
    } catch (const Error& failure) {
        damage = fmt::format("the cached entry could not be read: {}", failure.what());
    }
}

} // namespace kp

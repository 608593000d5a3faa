#pragma once

#include "core/binary/dwarf_parameters.h"
#include "core/cache/cache.h"
#include "core/compile/build.h"
#include "core/toolkit/toolkit.h"

#include <deque>

namespace kp {

enum class CacheUse { Hit, Miss, Off };

constexpr auto enumNames(CacheUse /*tag*/) {
    return EnumNames<CacheUse, 3>{{{CacheUse::Hit, "hit"}, {CacheUse::Miss, "miss"}, {CacheUse::Off, "off"}}};
}

enum class CachePolicy {
    Off,
    On,
    /// Looked up as usual, but kept in memory alone and counted nowhere, until the same is asked for with `On`.
    Draft,
};

struct BuildResult {
    Target target;
    std::shared_ptr<const Build> build; ///< Null when the source did not compile.
    std::vector<Diagnostic> diagnostics;
    std::string log;
    CacheUse cacheUse = CacheUse::Off;
    bool isFromMemory = false;
    bool isDraft = false; ///< The build is kept as a draft, so that its id names no entry on disk yet.
    std::vector<std::string> missReasons;
    double milliseconds = 0;              ///< From the request to this result.
    std::string whyNotStored;             ///< Of a miss that compiled, but left no entry on disk.
    SourceReport report;                  ///< Of a failed compile too.
    std::vector<Dependency> dependencies; ///< Only of a failed compile.
};

/// Turns requests into builds, through the cache. One thread uses it at a time.
///
/// Parameter names and types take a second, debug compile. That runs beside the first on a compiler of its own, and
/// is skipped when nothing but the bodies of kernels has changed.
class Builder {
public:
    /// The toolkit must be the one that both compilers use. On a hit, neither is called.
    Builder(Toolkit toolkit, const fs::path& cacheRoot, Compiler& compiler, Compiler& namingCompiler);

    BuildResult build(const CompileRequest& request, CachePolicy policy, const std::stop_token& stop);

private:
    struct KnownNames {
        std::string fingerprint;
        std::vector<Dependency> dependencies;
        ParameterLists lists;
        std::vector<DeviceVariable> variables;
        bool isFromWholeText = false; ///< Of the current request. An edit to a body can bring a variable into use.
    };

    /// What a look-up that failed has learned.
    struct Miss {
        SourceFiles files;
        std::string damage;
        std::vector<std::string> changedHeaders;
    };

    const std::string& identityOf(CompilerKind compiler) const;

    CacheKey keyOf(const CompileRequest& request) const;
    std::string fingerprintOf(const CompileRequest& request) const;
    std::optional<BuildResult> findCached(const CompileRequest& request, const CacheKey& key, CachePolicy policy,
                                          Miss& miss);
    std::optional<BuildResult> findWithoutInstances(CompileRequest request, CachePolicy policy);
    std::vector<std::string> explain(const CompileRequest& request, const CacheKey& key, Miss& miss) const;
    void store(CacheEntry entry, const Build& build, BuildResult& result);
    CompileOutput compileAndName(const CompileRequest& request, const std::stop_token& stop);
    std::optional<KnownNames> compileForNames(CompileRequest request, const std::stop_token& stop,
                                              bool needsWholeText = false);
    std::optional<KnownNames> recall(const std::string& fingerprint, const CompileRequest& request) const;
    void remember(KnownNames names);
    Build assemble(const CompileRequest& request, const CacheKey& key, CompileOutput output) const;

    Toolkit m_toolkit;
    std::string m_compilerIdentity;
    mutable std::string m_nvccIdentity; ///< Found when first wanted, since that runs nvcc.
    Cache m_cache;
    Compiler& m_compiler;
    Compiler& m_namingCompiler;
    std::deque<KnownNames> m_knownNames; ///< The latest comes first.
};

} // namespace kp

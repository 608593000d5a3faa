#pragma once

#include "core/cache/cache.h"
#include "core/compile/build.h"

/// How builds are filed in the cache, whether of kernels, of whole programs or of the runtime that those link.
namespace kp {

/// All that the request's compiler is told, but for the source and its defines.
std::vector<std::string> compilerOptions(const CompileRequest& request, const Toolkit& toolkit);

/// The key of a build from these sources, which differ in nothing but their paths and texts. `recipe` says what is
/// made of them, and `compiler` is the compiler's identity.
CacheKey buildKey(std::string recipe, const std::string& compiler, std::span<const CompileRequest> sources,
                  const Toolkit& toolkit);

struct CachedBuild {
    CacheLookup lookup;
    std::optional<Build> build; ///< None on a miss.
    std::string damage;         ///< Why an entry that was there could not serve.

    /// An entry that does not decode is a miss, as is one without host code where that is wanted.
    explicit CachedBuild(CacheLookup found, bool needsHostCode = false);
};

} // namespace kp

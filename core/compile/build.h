#pragma once

#include "core/base/members.h"
#include "core/cache/entry.h"
#include "core/compile/compiler.h"

namespace kp {

/// A successful compile, as the cache keeps it.
struct Build {
    std::string id; ///< That of its cache entry, whether or not one was stored.
    Target target;
    std::string compiler; ///< "NVRTC 13.0".
    fs::path sourcePath;
    std::string source;
    BuildOptions options;
    Bytes cubin; ///< Empty for a PTX target.
    std::string ptx;
    std::string log;
    std::vector<Diagnostic> diagnostics;
    std::vector<Kernel> kernels;
    std::vector<fs::path> headers; ///< The user's own, not the toolkit's.
    double compileMilliseconds = 0;
    SourceReport report;
};
KP_MEMBERS(Build, id, target, compiler, sourcePath, source, options, cubin, ptx, log, diagnostics, kernels, headers,
           compileMilliseconds, report)

CacheEntry toCacheEntry(const Build& build, CacheKey key, std::vector<Dependency> dependencies);
/// Throws Error when the payload is not a build.
Build fromCacheEntry(const CacheEntry& entry);

} // namespace kp

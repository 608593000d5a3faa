#pragma once

#include "core/base/members.h"
#include "core/cache/entry.h"
#include "core/compile/compiler.h"

namespace kp {

struct Toolkit;

/// A folder under the name by which a compiler reached it, and under its own.
struct FolderAlias {
    std::string seen;
    std::string real;
};
KP_MEMBERS(FolderAlias, seen, real)

/// The linked executable of a whole program, or an object file of Kernelpad's that is linked into programs.
struct HostCode {
    Bytes file;
    std::vector<FolderAlias> aliases; ///< For the paths in its line tables and its PTX.
    bool isLinkedSeparately = false;  ///< Its device code was built with -rdc.
    bool readsClock = false;
};
KP_MEMBERS(HostCode, file, aliases, isLinkedSeparately, readsClock)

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
    std::vector<fs::path> headers; ///< The user's own, not the toolkit's nor those of CUTLASS.
    /// Files that were found but not included, as by `__has_include`. Their text must be neither stored nor shown.
    std::vector<fs::path> probedFiles;
    double compileMilliseconds = 0;
    SourceReport report;
    std::optional<HostCode> host;
    /// With -G, such code takes minutes to compile and to simulate, so a check goes without that second build.
    bool usesCutlass = false;
};
KP_MEMBERS(Build, id, target, compiler, sourcePath, source, options, cubin, ptx, log, diagnostics, kernels, headers,
           probedFiles, compileMilliseconds, report, host, usesCutlass)

/// Adds to the build's headers and probed files those of the output's dependencies that are the user's own.
void addUserHeaders(const CompileOutput& output, const Toolkit& toolkit, Build& build);

CacheEntry toCacheEntry(const Build& build, CacheKey key, std::vector<Dependency> dependencies);
/// Throws Error when the payload is not a build.
Build fromCacheEntry(const CacheEntry& entry);

} // namespace kp

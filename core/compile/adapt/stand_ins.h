#pragma once

#include "core/source/source_files.h"
#include "core/toolkit/toolkit.h"

#include <set>

/// Our own replacements for the parts of the standard headers that kernels use. NVRTC has none of those headers.
namespace kp::adapt {

/// No such folder exists; its files are given to the compiler in memory.
inline constexpr std::string_view standInFolder = "/nonexistent/kernelpad/";

/// What device code uses and the source does not declare.
struct WantedNames {
    std::set<std::string_view> global;
    std::set<std::string_view> standard; ///< Of namespace std.
    /// The source declares int64_t itself as `long long`, which is what the toolkit's headers give NVRTC.
    bool hasOwnInt64 = false;
    bool wantsCub = false; ///< <cub/cub.cuh> was left out, since NVRTC cannot compile all of it.
};

/// The text to put before the source. It declares only what is wanted, so it cannot clash with the user's own names,
/// and a library that is slow to compile is included only where it is used.
std::string preludeFor(const WantedNames& names);

/// Such as int64_t, which the toolkit's headers declare for NVRTC as another type than the C library does.
bool isWideIntegerName(std::string_view name);

/// The C headers that the toolkit's own headers include.
std::vector<UnsavedFile> standInHeaders(const WantedNames& names);

/// The toolkit's headers that declare those integers, with the C library's types in their place.
std::vector<UnsavedFile> headersWithSystemIntegers(const Toolkit& toolkit, SourceFiles& files);

} // namespace kp::adapt

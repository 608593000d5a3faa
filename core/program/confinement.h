#pragma once

#include "core/base/files.h"

/// What a caller sees of a confined program. docs/reference/confinement.md says what is prevented.
namespace kp {

/// The defaults are those of docs/reference/limits.md.
struct ConfinementLimits {
    double seconds = 600; ///< Where the request has no time-out.
    std::uint64_t memoryBytes = defaultMemoryBytes();
    std::uint64_t threads = defaultThreads();
    std::uint64_t refusedProcesses = 64; ///< It can start none, and is ended once it has tried more often than this.
    std::uint64_t outputBytes = 32U << 20U;
    std::uint64_t scratchBytes = 1U << 30U;
    std::uint64_t scratchNames = 10'000;

    static std::uint64_t defaultMemoryBytes();
    static std::uint64_t defaultThreads();
};

/// A sentence that says why this machine cannot confine a program, or nothing where it can.
std::optional<std::string> whyNoSandbox();

/// Throws Error with that reason, if there is one.
void requireSandbox();

/// The files that a program left in its scratch folder, as absolute paths, in order. Never a link.
std::vector<fs::path> filesWrittenIn(const fs::path& scratchFolder);

} // namespace kp

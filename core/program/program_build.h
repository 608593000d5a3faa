#pragma once

#include "core/compile/build.h"
#include "core/program/program.h"
#include "core/worker/environment.h"

namespace kp {

enum class Runtime {
    StandIn, ///< Kernelpad's own, which passes each call to a RuntimeServer.
    Nvidia,
};

struct ProgramBuild {
    /// Its `host` is the executable, and its options have what the build turned out to need. None where a diagnostic is
    /// an error.
    std::optional<Build> build;
    std::vector<Diagnostic> diagnostics;
    bool wasCached = false;
};

/// Compiles and links with nvcc, through the cache. A mistake in a source is a result. Throws Error without nvcc, for a
/// source that cannot be read, and for a stop.
ProgramBuild buildProgram(const Environment& environment, const ProgramSources& sources, const Target& target,
                          Runtime runtime, const std::stop_token& stop);

} // namespace kp

#pragma once

#include "core/compile/compiler.h"
#include "core/toolkit/toolkit.h"

namespace kp {

enum class Runtime {
    StandIn, ///< Kernelpad's own, which passes each call to a RuntimeServer. The program holds PTX alone.
    Nvidia,
};

struct ProgramSources {
    std::vector<fs::path> files; ///< Absolute.
    BuildOptions options;
    Target target;
};

struct ProgramBuild {
    std::optional<fs::path> executable; ///< None where a diagnostic is an error.
    std::vector<Diagnostic> diagnostics;
};

/// Compiles and links with nvcc, in `folder`. A mistake in a source is a result. Throws Error without nvcc, for a
/// source that cannot be read, and, naming them, for functions that the stand-in runtime lacks.
ProgramBuild buildProgram(const Toolkit& toolkit, const ProgramSources& sources, Runtime runtime,
                          const fs::path& folder, const std::stop_token& stop);

} // namespace kp

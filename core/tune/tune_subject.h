#pragma once

#include "core/machine/build_flow.h"
#include "core/tune/search_space.h"
#include <set>

namespace kp {

/// The kernel to tune, built once so that its parameters are known.
struct TuneSubject {
    BuildInput input; ///< With a swept value wherever the source needs one to compile.
    BuildResult built;
    Kernel kernel; ///< Unless the build failed.
    std::set<std::string> filledNames;
};

/// A compile error is a result. Throws Error for bad sweeps, and where it is unclear which kernel is meant.
TuneSubject findSubject(BuildFlow& builds, const BuildInput& input, const Target& target,
                        const std::stop_token& stop = {});

/// The text with each swept name replaced by its value.
std::string withValues(std::string_view text, const Config& config);

} // namespace kp

#pragma once

#include "core/run/run.h"

namespace kp {

/// One kernel of a source, run on the problem of another.
struct ComparedKernel {
    std::string name;
    std::optional<Run> run;
    std::string problem; ///< Why there is no run.

    /// Measured, or else predicted.
    std::optional<double> microseconds() const;
};

/// Runs the planned request, and then each other kernel of its build that takes the same arguments, with its own grid
/// and block. They are verified against the request's reference, or else against its kernel. Throws as execute() does.
std::vector<ComparedKernel> compareKernels(Workers workers, const RunRequest& first, const std::stop_token& stop = {});

} // namespace kp

#pragma once

#include "core/run/run.h"

namespace kp {

/// Whether Nsight Compute is installed where this device is.
bool canUseNsight(const Environment& environment, const DeviceInfo& device);

/// Repeats the run's launches under Nsight Compute, into a report that holds the source too. It leaves the GPU's clocks
/// alone. Throws Error for a name that does not end in .ncu-rep, where it cannot be used or fails, and for a stop.
void writeNsightReport(const Environment& environment, const RunRequest& run, const fs::path& file,
                       const std::stop_token& stop = {});

void requireNsightReportName(const fs::path& file);

} // namespace kp

#pragma once

#include "core/predict/gpu_profile.h"
#include "core/run/launch_list.h"

namespace kp::test {

/// A listed launch, with the time that a real GPU took for it.
struct TimedLaunch {
    fs::path file;
    ListedLaunch launch;
    double timeUs = 0;
};

/// Those of the probes have their sizes for this GPU.
std::vector<ListedLaunch> launchesIn(const fs::path& source, const DeviceInfo& device);

/// As much of it as the probes need.
DeviceInfo deviceOf(const GpuProfile& gpu);

/// The launches of these sources that the table has a time for. Its rows are a file's name, a kernel, a label and
/// microseconds, parted by tabs.
std::vector<TimedLaunch> readTimedLaunches(const fs::path& table, std::span<const fs::path> sources,
                                           const GpuProfile& gpu);

/// What the probes' times in the table give for a GPU of this one's size.
GpuProfile profileFromTable(const fs::path& table, const GpuProfile& gpu);

} // namespace kp::test

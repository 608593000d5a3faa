#pragma once

#include "core/predict/gpu_profile.h"
#include "core/run/launch_list.h"

namespace kp {

/// The launches of resources/probes/probes.cu, at their sizes for this GPU.
std::vector<ListedLaunch> probesFor(const DeviceInfo& device);

/// `microsecondsOf` takes the label of a probe. It is asked once for each that is needed.
GpuProfile profileFromProbes(const DeviceInfo& device,
                             const std::function<double(const std::string& label)>& microsecondsOf);

/// Times those probes on the GPU, which takes some seconds and about 1.5 GiB of its memory. Throws Error for a device
/// that measures no time, for a GPU before sm_75, and for a stop.
GpuProfile measureGpu(Workers workers, const DeviceInfo& device, const std::stop_token& stop = {});

} // namespace kp

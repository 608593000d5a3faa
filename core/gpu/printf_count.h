#pragma once

#include "core/gpu/gpu_job.h"

/// The driver keeps printf calls in a ring that it empties now and then. When the ring overflows, any part of the
/// output can be lost, and nothing says so. Only the number of calls tells.
namespace kp {

/// Call once for a context, before any kernel that prints is loaded.
void enlargePrintfRing();

/// Whether a launch that took this long could have filled the ring.
bool couldFillPrintfRing(double milliseconds);

/// Launches a copy of the kernel that counts its calls and prints nothing, on the job's inputs, and
/// then puts the results back. Nothing where the driver cannot read the PTX or there is no room for the results.
std::optional<std::uint64_t> countPrintfCalls(const GpuJob& job, const DeviceInfo& device, BufferSet& buffers,
                                              ServiceKernels& services, const RunControl& control);

} // namespace kp

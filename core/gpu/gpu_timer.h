#pragma once

#include "core/base/units.h"
#include "core/device/counters.h"
#include "core/gpu/gpu_job.h"
#include "core/gpu/launch_clock.h"

namespace kp {

/// Times jobs with CUPTI, or with events where that does not work. Each sample starts on fresh inputs.
/// A fault in a kernel throws DriverError.
class GpuTimer {
public:
    GpuTimer(const DeviceInfo& device, ServiceKernels& services, std::optional<fs::path> cuptiLibrary)
        : m_device(device), m_services(services), m_cuptiLibrary(std::move(cuptiLibrary)) {}

    Timing measure(GpuJob& job, const TimingOptions& options, const RunControl& control);

    /// As sampleInTurns(). The buffers are left with the first job's result.
    std::vector<std::vector<double>> race(std::span<GpuJob* const> jobs, const TimingOptions& options,
                                          const RunControl& control);

    /// Under the conditions of measure(). Throws Error (Missing) where the counters are locked or absent.
    CounterReadings readCounters(GpuJob& job, const CounterRequest& request, const RunControl& control);

private:
    /// Calls `use` with the clock that was asked for, and again with events should CUPTI fail. Gives why it failed.
    std::string withClock(std::span<GpuJob* const> jobs, TimingMethod method,
                          const std::function<void(LaunchClock&)>& use);

    const DeviceInfo& m_device;
    ServiceKernels& m_services;
    std::optional<fs::path> m_cuptiLibrary;
    std::optional<CuptiTracer> m_tracer;
    std::optional<Stopwatch> m_sinceMeasuring;
};

} // namespace kp

#pragma once

#include "core/gpu/cupti_tracer.h"
#include "core/gpu/gpu_launch.h"
#include "core/gpu/service_kernels.h"

namespace kp {

/// One way of finding how long each of some launches took.
class LaunchClock {
public:
    virtual ~LaunchClock() = default;

    /// Comes before other work is queued between launches, with the number of its operations.
    virtual void expectWork(std::size_t /*operations*/) {}
    virtual void enqueue(GpuLaunch& launch) = 0;
    /// Waits, and gives the microseconds of each launch since the last call.
    virtual std::vector<double> takeDurations() = 0;
};

std::unique_ptr<LaunchClock> makeCuptiClock(const CuptiTracer& tracer, CuptiTracer::Mode mode);
std::unique_ptr<LaunchClock> makeEventClock(ServiceKernels& services);

} // namespace kp

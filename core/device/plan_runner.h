#pragma once

#include "core/device/counters.h"
#include "core/device/device.h"

namespace kp {

enum class Moment { Before, After };

/// Carries out whole plans on a device, and keeps the buffers of the last. A kernel's fault is a result;
/// a launch that the device cannot take, a stop and a broken device throw Error.
class PlanRunner {
public:
    virtual ~PlanRunner() = default;

    /// Makes the buffers and goes through the plan once.
    virtual RunResult launch(const LaunchPlan& plan, const RunControl& control) = 0;

    /// Times the last completed launch by repeating it on fresh inputs. The buffers again hold one launch's result.
    virtual TimingResult measure(const TimingOptions& options, const RunControl& control) = 0;

    /// Times the last completed launch and these others in turns. The buffers again hold the former's result.
    virtual RaceResult race(std::span<const LaunchPlan> others, const TimingOptions& options,
                            const RunControl& control) = 0;

    virtual Ceilings measureCeilings(const RunControl& control) = 0;

    /// Repeats the last completed launch on fresh inputs. The buffers again hold one launch's result. Throws Error
    /// (Missing), saying what to do, where the counters are locked or absent.
    virtual CounterReadings readCounters(const CounterRequest& request, const RunControl& control) = 0;

    /// Part of one of the last completed launch's buffers.
    virtual void readInto(std::size_t buffer, Moment moment, std::uint64_t offset, std::span<std::uint8_t> target) = 0;

    Bytes readBuffer(std::size_t buffer, std::uint64_t offset, std::uint64_t count) {
        Bytes bytes(count);
        readInto(buffer, Moment::After, offset, bytes);
        return bytes;
    }
};

} // namespace kp

#pragma once

#include "core/base/members.h"
#include "core/device/launch_plan.h"
#include "core/device/timing.h"

#include <functional>
#include <stop_token>

namespace kp {

enum class DeviceKind { Gpu, Simulator };

constexpr auto enumNames(DeviceKind /*tag*/) {
    return EnumNames<DeviceKind, 2>{{{DeviceKind::Gpu, "gpu"}, {DeviceKind::Simulator, "cpu"}}};
}

struct DeviceInfo {
    DeviceKind kind = DeviceKind::Gpu;
    unsigned index = 0;
    std::string name;
    int capability = 0; ///< 90 for 9.0.
    std::uint64_t memoryBytes = 0;
    std::uint32_t multiprocessors = 0;
    std::uint32_t l2Bytes = 0;
    double boostClockMHz = 0;
    std::uint32_t maxThreadsPerBlock = 0;
    Dim3 maxBlock;
    Dim3 maxGrid;
    std::uint32_t maxSharedBytesPerBlock = 0; ///< With the opt-in beyond 48 KiB.
    bool hasClusters = false;
    std::string host; ///< The name of the remote device that has it; empty on this machine.

    bool isSimulator() const { return kind == DeviceKind::Simulator; }
    /// The simulator runs the PTX of any target.
    bool runs(const Target& target) const { return isSimulator() || target.runsOn(capability); }
};
KP_MEMBERS(DeviceInfo, kind, index, name, capability, memoryBytes, multiprocessors, l2Bytes, boostClockMHz,
           maxThreadsPerBlock, maxBlock, maxGrid, maxSharedBytesPerBlock, hasClusters, host)

/// The simulator, which every machine has. Its launch limits are those of sm_90.
DeviceInfo simulatorInfo();

struct DeviceList {
    std::vector<DeviceInfo> gpus;
    std::string driverVersion; ///< The CUDA version that the driver supports: "13.0".
    std::string problem;       ///< Why there are no GPUs.
};
KP_MEMBERS(DeviceList, gpus, driverVersion, problem)

/// Is told, now and then, what share of a simulation's blocks has ended.
using ProgressSink = std::function<void(double fraction)>;

struct RunControl {
    std::stop_token stop;
    /// Called with true just before the user's kernel is started and with false once it has ended, so that a
    /// time-out counts the kernel's time alone.
    std::function<void(bool isRunning)> onKernel = [](bool) {};
    ProgressSink onProgress = [](double) {};
};

enum class Moment { Before, After };

/// Something that runs kernels, and keeps the buffers of the last launch. A kernel's misdeed is a result;
/// a launch that the device cannot take, a stop and a broken device throw Error.
class Device {
public:
    virtual ~Device() = default;

    /// Makes the buffers and goes through the plan once.
    virtual RunResult launch(const LaunchPlan& plan, const RunControl& control) = 0;

    /// Times the last completed launch by repeating it on fresh inputs. The buffers again hold one launch's result.
    virtual TimingResult measure(const TimingOptions& options, const RunControl& control) = 0;

    /// Times the last completed launch and these others in turns. The buffers again hold the former's result.
    virtual RaceResult race(std::span<const LaunchPlan> rivals, const TimingOptions& options,
                            const RunControl& control) = 0;

    virtual Ceilings measureCeilings(const RunControl& control) = 0;

    /// Part of one of the last completed launch's buffers.
    virtual void readInto(std::size_t buffer, Moment moment, std::uint64_t offset, std::span<std::uint8_t> target) = 0;

    Bytes read(std::size_t buffer, std::uint64_t offset, std::uint64_t count) {
        Bytes bytes(count);
        readInto(buffer, Moment::After, offset, bytes);
        return bytes;
    }
};

} // namespace kp

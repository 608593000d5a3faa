#pragma once

#include "core/base/members.h"
#include "core/device/launch_plan.h"
#include "core/device/timing.h"
#include "core/types/cuda_version.h"

#include <functional>
#include <stop_token>

namespace kp {

enum class DeviceKind { Gpu, Simulator };

constexpr auto enumNames(DeviceKind /*tag*/) {
    return EnumNames<DeviceKind, 2>{{{DeviceKind::Gpu, "gpu"}, {DeviceKind::Simulator, "cpu"}}};
}

/// Tells a device from every other that the user can reach.
struct DeviceId {
    DeviceKind kind = DeviceKind::Gpu;
    unsigned index = 0;
    std::string host; ///< The name of the remote device that has it; empty on this machine.

    /// As --device takes it: "cpu", "gpu:1", "lab:0" or "lab:cpu".
    std::string text() const;
    bool operator==(const DeviceId&) const = default;
};
KP_MEMBERS(DeviceId, kind, index, host)

/// Code asks these, and not what kind a device is.
struct DeviceAbilities {
    bool measureTime = true;
    /// It runs the PTX of any target, and no machine code. So it knows no registers or load times.
    bool interpretPtx = false;
    /// It takes SimulationOptions, reports its progress, and names the line of each finding.
    bool observeThreads = false;
    /// It keeps the time-out itself, and stays usable after that or a fault.
    bool stopKernels = false;
    bool launchClusters = false;
};
KP_MEMBERS(DeviceAbilities, measureTime, interpretPtx, observeThreads, stopKernels, launchClusters)

struct DeviceInfo {
    DeviceId id;
    std::string name;
    int capability = 0; ///< 90 for 9.0.
    DeviceAbilities can;
    std::uint64_t memoryBytes = 0;
    std::uint32_t multiprocessors = 0;
    std::uint32_t l2Bytes = 0;
    double boostClockMHz = 0;
    std::uint32_t maxThreadsPerBlock = 0;
    Dim3 maxBlock;
    Dim3 maxGrid;
    std::uint32_t maxSharedBytesPerBlock = 0; ///< With the opt-in beyond 48 KiB.

    // These two depend on the compiler of the machine that asks, so the client fills them in.
    std::optional<Target> substituteTarget; ///< What to build for, where the compiler lacks this capability.
    std::string obstacle;                   ///< Why it can run nothing from that compiler, and what to do; else empty.

    Target defaultTarget() const { return substituteTarget.value_or(Target{capability}); }
    bool runs(const Target& target) const { return can.interpretPtx || target.runsOn(capability); }
    /// "NVIDIA H100 on lab".
    std::string description() const;
    /// Whether times from the two can stand in one table.
    bool isSameModelAs(const DeviceInfo& other) const;
};
KP_MEMBERS(DeviceInfo, id, name, capability, can, memoryBytes, multiprocessors, l2Bytes, boostClockMHz,
           maxThreadsPerBlock, maxBlock, maxGrid, maxSharedBytesPerBlock, substituteTarget, obstacle)

/// The simulator, which every machine has. It stands for sm_90 unless a SimulationPlan says otherwise.
DeviceInfo simulatorInfo();

struct DeviceList {
    std::vector<DeviceInfo> gpus;
    CudaVersion driverVersion; ///< The newest that the driver supports.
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

using ModuleId = std::uint32_t;

struct Allocation {
    std::string name; ///< What findings call it.
    std::uint64_t bytes = 0;
    std::uint32_t elementBytes = 0; ///< 0 where only the accesses tell.
};
KP_MEMBERS(Allocation, name, bytes, elementBytes)

/// What a device can do that works on memory of the host's, which takes a device in this process.
class HostMemoryAccess {
public:
    virtual ~HostMemoryAccess() = default;

    /// Lets kernels reach `bytes` at `address`, which is theirs in a program of the user's. They must last until
    /// Device::free() of that address. Throws Error where that is no host address, or is in use.
    virtual void attach(const std::string& name, DeviceAddress address, std::span<std::uint8_t> bytes) = 0;
    /// Moves a variable that no kernel has used yet, with its first value, to attached memory.
    virtual void moveVariable(ModuleId module, const std::string& symbol, DeviceAddress address) = 0;
};

/// A GPU or the simulator, here or in a worker. Each call has finished when it returns, and throws Error for an
/// address, a module or a kernel that the device does not have, and where the device is broken.
class Device {
public:
    virtual ~Device() = default;

    /// Nothing where there is no room. The contents are unspecified.
    virtual std::optional<DeviceAddress> allocate(const Allocation& allocation) = 0;
    virtual void free(DeviceAddress allocation) = 0;
    virtual void write(DeviceAddress target, ByteView bytes) = 0;
    virtual void read(DeviceAddress source, std::span<std::uint8_t> target) = 0;

    /// The module lasts as long as the device, and its variables keep their values between launches.
    virtual ModuleId load(const ModuleImage& image) = 0;
    /// Nothing for a variable that the module lacks, as where it was optimised away.
    virtual std::optional<DeviceRange> findVariable(ModuleId module, const std::string& symbol) = 0;

    /// The handle of a texture or a surface object on memory that is already allocated.
    virtual TextureHandle createTexture(const TextureImage& image) = 0;
    virtual void destroyTexture(TextureHandle texture) = 0;

    /// The 128 bytes that its kernels take for the map. Throws Error, naming the rule, for one that is not valid.
    virtual Bytes encodeTensorMap(const TensorMap& map) = 0;

    /// Null for a device that cannot reach the host's memory.
    virtual HostMemoryAccess* hostMemory() { return nullptr; }

    /// A kernel's fault is a result. Throws LaunchRefused for a launch past a limit, and Error for a stop.
    virtual RunResult launch(ModuleId module, const KernelLaunch& launch, const SimulationPlan& simulation,
                             const RunControl& control) = 0;
};

} // namespace kp

#include "core/launch/launch_limits.h"

#include "core/base/text.h"
#include "core/launch/launch_setup.h"

namespace kp {
namespace {

template <typename... Args>
SetupError refusal(SetupField field, fmt::format_string<Args...> format, Args&&... args) {
    return {field, "", fmt::format(format, std::forward<Args>(args)...)};
}

void checkAxes(SetupField field, const Dim3& size, const Dim3& limit, const DeviceInfo& device) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (size[axis] > limit[axis]) {
            throw refusal(field, "Its {} size is {}, but the limit of the {} is {}.", "xyz"[axis], size[axis],
                          device.name, limit[axis]);
        }
    }
}

void checkBlock(const KernelCall& call, const DeviceInfo& device, const KernelLimits& kernel) {
    const std::uint64_t threads = call.block.volume();
    const KernelTraits& traits = call.traits;
    if (threads > device.maxThreadsPerBlock) {
        throw refusal(SetupField::Block, "It has {} threads, but the limit of the {} is {} threads per block.", threads,
                      device.name, device.maxThreadsPerBlock);
    }
    checkAxes(SetupField::Block, call.block, device.maxBlock, device);
    if (traits.requiredBlock && *traits.requiredBlock != call.block)
        throw refusal(SetupField::Block, "The kernel was compiled for a block of {}.", toString(*traits.requiredBlock));
    if (traits.maxBlock && threads > traits.maxBlock->volume()) {
        throw refusal(SetupField::Block, "It has {} threads, but the kernel's __launch_bounds__ set a limit of {}.",
                      threads, traits.maxBlock->volume());
    }
    if (threads > kernel.maxThreadsPerBlock) {
        throw refusal(
            SetupField::Block,
            "It has {} threads, but at {} registers a thread the limit is {}. Use a smaller block or a register cap.",
            threads, kernel.registers, kernel.maxThreadsPerBlock);
    }
}

void checkCluster(const KernelCall& call, const Dim3& cluster, const DeviceInfo& device) {
    if (!device.hasClusters)
        throw refusal(SetupField::Cluster, "The {} has no clusters; they need compute capability 9.0.", device.name);
    if (call.traits.requiredCluster && *call.traits.requiredCluster != cluster) {
        throw refusal(SetupField::Cluster, "The kernel's __cluster_dims__ fix it at {}.",
                      toString(*call.traits.requiredCluster));
    }
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (call.grid[axis] % cluster[axis] != 0) {
            throw refusal(SetupField::Grid, "Its {} size, {}, must be a multiple of the cluster's, {}.", "xyz"[axis],
                          call.grid[axis], cluster[axis]);
        }
    }
}

} // namespace

void checkTarget(const Target& target, const DeviceInfo& device) {
    if (!device.runs(target)) {
        throw badInput("A build for {} cannot run on the {}, which is {}. Build it for that target.", target.name(),
                       device.name, Target{device.capability}.name());
    }
}

void checkLaunchLimits(const KernelCall& call, const DeviceInfo& device, const KernelLimits& kernel) {
    checkBlock(call, device, kernel);
    checkAxes(SetupField::Grid, call.grid, device.maxGrid, device);
    if (call.cluster)
        checkCluster(call, *call.cluster, device);
    if (std::uint64_t{call.sharedBytes} + kernel.staticSharedBytes > device.maxSharedBytesPerBlock) {
        throw refusal(SetupField::SharedBytes, "{} dynamic and {} static bytes exceed the {}'s limit of {} per block.",
                      call.sharedBytes, kernel.staticSharedBytes, device.name, device.maxSharedBytesPerBlock);
    }
}

} // namespace kp

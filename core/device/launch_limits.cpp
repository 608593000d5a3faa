#include "core/device/launch_limits.h"

#include "core/base/text.h"

namespace kp {
namespace {

void checkAxes(LaunchPart part, const Dim3& size, const Dim3& limit, const DeviceInfo& device) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (size[axis] > limit[axis]) {
            throw refusal(part, "Its {} size is {}, but the limit of the {} is {}.", "xyz"[axis], size[axis],
                          device.name, limit[axis]);
        }
    }
}

void checkBlock(const KernelLaunch& launch, const DeviceInfo& device, const KernelLimits& kernel) {
    const std::uint64_t threads = launch.block.volume();
    const KernelTraits& traits = launch.traits;
    if (threads > device.maxThreadsPerBlock) {
        throw refusal(LaunchPart::Block, "It has {} threads, but the limit of the {} is {} threads per block.", threads,
                      device.name, device.maxThreadsPerBlock);
    }
    checkAxes(LaunchPart::Block, launch.block, device.maxBlock, device);
    if (traits.requiredBlock && *traits.requiredBlock != launch.block)
        throw refusal(LaunchPart::Block, "The kernel was compiled for a block of {}.", toString(*traits.requiredBlock));
    if (traits.maxBlock && threads > traits.maxBlock->volume()) {
        throw refusal(LaunchPart::Block, "It has {} threads, but the kernel's __launch_bounds__ set a limit of {}.",
                      threads, traits.maxBlock->volume());
    }
    if (threads > kernel.maxThreadsPerBlock) {
        throw refusal(
            LaunchPart::Block,
            "It has {} threads, but at {} registers a thread the limit is {}. Use a smaller block or a register cap.",
            threads, kernel.registers, kernel.maxThreadsPerBlock);
    }
}

void checkCluster(const KernelLaunch& launch, const Dim3& cluster, const DeviceInfo& device) {
    if (!device.can.launchClusters)
        throw refusal(LaunchPart::Cluster, "The {} has no clusters; they need compute capability 9.0.", device.name);
    if (launch.traits.requiredCluster && *launch.traits.requiredCluster != cluster) {
        throw refusal(LaunchPart::Cluster, "The kernel's __cluster_dims__ fix it at {}.",
                      toString(*launch.traits.requiredCluster));
    }
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (cluster[axis] == 0 || launch.grid[axis] % cluster[axis] != 0) {
            throw refusal(LaunchPart::Grid, "Its {} size, {}, must be a multiple of the cluster's, {}.", "xyz"[axis],
                          launch.grid[axis], cluster[axis]);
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

void checkLaunchLimits(const KernelLaunch& launch, const DeviceInfo& device, const KernelLimits& kernel) {
    if (launch.block.volume() == 0)
        throw refusal(LaunchPart::Block, "It has no threads.");
    if (launch.grid.volume() == 0)
        throw refusal(LaunchPart::Grid, "It has no blocks.");
    checkBlock(launch, device, kernel);
    checkAxes(LaunchPart::Grid, launch.grid, device.maxGrid, device);
    if (const auto cluster = launch.cluster ? launch.cluster : launch.traits.requiredCluster)
        checkCluster(launch, *cluster, device);
    if (std::uint64_t{launch.sharedBytes} + kernel.staticSharedBytes > device.maxSharedBytesPerBlock) {
        throw refusal(LaunchPart::SharedBytes, "{} dynamic and {} static bytes exceed the {}'s limit of {} per block.",
                      launch.sharedBytes, kernel.staticSharedBytes, device.name, device.maxSharedBytesPerBlock);
    }
}

} // namespace kp

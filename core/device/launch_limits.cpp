#include "core/device/launch_limits.h"

#include "core/base/text.h"

namespace kp {
namespace {

void checkAxes(const KernelCall& call, LaunchPart part, const Dim3& size, const Dim3& limit, const DeviceInfo& device) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (size[axis] > limit[axis]) {
            throw refusal(call, part, "Its {} size is {}, but the limit of the {} is {}.", "xyz"[axis], size[axis],
                          device.name, limit[axis]);
        }
    }
}

void checkBlock(const KernelCall& call, const DeviceInfo& device, const KernelLimits& kernel) {
    const std::uint64_t threads = call.block.volume();
    const KernelTraits& traits = call.traits;
    if (threads > device.maxThreadsPerBlock) {
        throw refusal(call, LaunchPart::Block, "It has {} threads, but the limit of the {} is {} threads per block.",
                      threads, device.name, device.maxThreadsPerBlock);
    }
    checkAxes(call, LaunchPart::Block, call.block, device.maxBlock, device);
    if (traits.requiredBlock && *traits.requiredBlock != call.block)
        throw refusal(call, LaunchPart::Block, "The kernel was compiled for a block of {}.",
                      toString(*traits.requiredBlock));
    if (traits.maxBlock && threads > traits.maxBlock->volume()) {
        throw refusal(call, LaunchPart::Block,
                      "It has {} threads, but the kernel's __launch_bounds__ set a limit of {}.", threads,
                      traits.maxBlock->volume());
    }
    if (threads > kernel.maxThreadsPerBlock) {
        throw refusal(
            call, LaunchPart::Block,
            "It has {} threads, but at {} registers a thread the limit is {}. Use a smaller block or a register cap.",
            threads, kernel.registers, kernel.maxThreadsPerBlock);
    }
}

void checkCluster(const KernelCall& call, const Dim3& cluster, const DeviceInfo& device) {
    if (!device.hasClusters)
        throw refusal(call, LaunchPart::Cluster, "The {} has no clusters; they need compute capability 9.0.",
                      device.name);
    if (call.traits.requiredCluster && *call.traits.requiredCluster != cluster) {
        throw refusal(call, LaunchPart::Cluster, "The kernel's __cluster_dims__ fix it at {}.",
                      toString(*call.traits.requiredCluster));
    }
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (call.grid[axis] % cluster[axis] != 0) {
            throw refusal(call, LaunchPart::Grid, "Its {} size, {}, must be a multiple of the cluster's, {}.",
                          "xyz"[axis], call.grid[axis], cluster[axis]);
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
    checkAxes(call, LaunchPart::Grid, call.grid, device.maxGrid, device);
    if (call.cluster)
        checkCluster(call, *call.cluster, device);
    if (std::uint64_t{call.sharedBytes} + kernel.staticSharedBytes > device.maxSharedBytesPerBlock) {
        throw refusal(call, LaunchPart::SharedBytes,
                      "{} dynamic and {} static bytes exceed the {}'s limit of {} per block.", call.sharedBytes,
                      kernel.staticSharedBytes, device.name, device.maxSharedBytesPerBlock);
    }
}

} // namespace kp

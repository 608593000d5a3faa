#include "core/device/launch_limits.h"

#include "core/base/text.h"
#include "core/device/occupancy.h"

namespace kp {
namespace {

void checkAxes(LaunchPart part, const Dim3& size, const Dim3& limit, const DeviceInfo& device) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (size[axis] > limit[axis]) {
            throw refusal({part}, "Its {} size is {}, but the limit of the {} is {}.", "xyz"[axis], size[axis],
                          device.name, limit[axis]);
        }
    }
}

void checkBlock(const KernelLaunch& launch, const DeviceInfo& device) {
    const std::uint64_t threads = launch.block.volume();
    const KernelTraits& traits = launch.traits;
    if (threads > device.maxThreadsPerBlock) {
        throw refusal({LaunchPart::Block}, "It has {} threads, but the limit of the {} is {} threads per block.",
                      threads, device.name, device.maxThreadsPerBlock);
    }
    checkAxes(LaunchPart::Block, launch.block, device.maxBlock, device);
    if (traits.requiredBlock && *traits.requiredBlock != launch.block)
        throw refusal({LaunchPart::Block}, "The kernel was compiled for a block of {}.",
                      toString(*traits.requiredBlock));
    if (traits.maxBlock && threads > traits.maxBlock->volume()) {
        throw refusal({LaunchPart::Block}, "It has {} threads, but the kernel's __launch_bounds__ set a limit of {}.",
                      threads, traits.maxBlock->volume());
    }
}

std::optional<Dim3> clusterOf(const KernelLaunch& launch) {
    return launch.cluster ? launch.cluster : launch.traits.requiredCluster;
}

void checkCluster(const KernelLaunch& launch, const Dim3& cluster, const DeviceInfo& device) {
    if (!device.can.launchClusters)
        throw refusal({LaunchPart::Cluster, LaunchLimit::Cluster},
                      "The {} has no clusters; they need compute capability 9.0.", device.name);
    if (launch.traits.requiredCluster && *launch.traits.requiredCluster != cluster) {
        throw refusal({LaunchPart::Cluster, LaunchLimit::Cluster}, "The kernel's __cluster_dims__ fix it at {}.",
                      toString(*launch.traits.requiredCluster));
    }
    if (launch.traits.maxClusterBlocks)
        checkClusterSize(cluster, device, *launch.traits.maxClusterBlocks);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (cluster[axis] == 0 || launch.grid[axis] % cluster[axis] != 0) {
            throw refusal({LaunchPart::Grid, LaunchLimit::Cluster},
                          "Its {} size, {}, must be a multiple of the cluster's, {}.", "xyz"[axis], launch.grid[axis],
                          cluster[axis]);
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
        throw refusal({LaunchPart::Block}, "It has no threads.");
    if (launch.grid.volume() == 0)
        throw refusal({LaunchPart::Grid}, "It has no blocks.");
    checkBlock(launch, device);
    checkAxes(LaunchPart::Grid, launch.grid, device.maxGrid, device);
    if (const auto cluster = clusterOf(launch))
        checkCluster(launch, *cluster, device);
    if (std::uint64_t{launch.sharedBytes} + kernel.staticSharedBytes > device.maxSharedBytesPerBlock) {
        throw refusal({LaunchPart::SharedBytes},
                      "{} dynamic and {} static bytes exceed the {}'s limit of {} per block.", launch.sharedBytes,
                      kernel.staticSharedBytes, device.name, device.maxSharedBytesPerBlock);
    }
    if (launch.block.volume() > kernel.maxThreadsPerBlock) {
        throw refusal(
            {LaunchPart::Block, LaunchLimit::Registers},
            "It has {} threads, but at {} registers a thread the limit is {}. Use a smaller block or a register cap.",
            launch.block.volume(), kernel.registers, kernel.maxThreadsPerBlock);
    }
}

void checkClusterSize(const Dim3& cluster, const DeviceInfo& device, std::uint32_t mostBlocks) {
    if (cluster.volume() > mostBlocks) {
        throw refusal({LaunchPart::Cluster, LaunchLimit::Cluster},
                      "It has {} blocks, but the limit for this kernel on the {} is {}.", cluster.volume(), device.name,
                      mostBlocks);
    }
}

void checkGridIsResident(const KernelLaunch& launch, const DeviceInfo& device, std::uint32_t blocksPerMultiprocessor) {
    const std::uint64_t resident = std::uint64_t{device.multiprocessors} * blocksPerMultiprocessor;
    if (launch.grid.volume() > resident) {
        throw refusal({LaunchPart::Grid, LaunchLimit::Residency},
                      "It has {} blocks, but a kernel that synchronises its grid has a limit of the {} "
                      "that fit on the {} at once.",
                      launch.grid.volume(), resident, device.name);
    }
}

void checkLaunchByArchitecture(const KernelLaunch& launch, const DeviceInfo& device, const KernelResources& kernel,
                               bool isCooperative) {
    constexpr std::uint32_t largestCluster = 16; // Of any GPU, with the opt-in beyond 8.
    const Architecture& architecture = architectureOf(device.capability);
    checkLaunchLimits(launch, device,
                      {architecture.mostThreadsWith(kernel.registers), kernel.registers, kernel.sharedBytes});
    if (const auto cluster = clusterOf(launch))
        checkClusterSize(*cluster, device, largestCluster);
    if (isCooperative)
        checkGridIsResident(launch, device,
                            occupancyOf({architecture, kernel, {launch.block, launch.sharedBytes}}).blocks);
}

DeviceInfo simulatorFor(int capability, std::uint32_t multiprocessors) {
    const Architecture& architecture = architectureOf(capability);
    DeviceInfo device = simulatorInfo();
    device.name = fmt::format("simulated {} GPU", Target{capability}.name());
    device.capability = capability;
    device.multiprocessors = multiprocessors;
    device.maxSharedBytesPerBlock = architecture.sharedBytesPerBlock();
    device.can.launchClusters = architecture.hasClusters();
    return device;
}

} // namespace kp

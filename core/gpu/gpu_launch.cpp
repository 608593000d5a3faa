#include "core/gpu/gpu_launch.h"

#include "core/device/launch_limits.h"

namespace kp {

GpuLaunch::GpuLaunch(CUmodule module, const KernelLaunch& launch, const DeviceInfo& device)
    : m_parameters(launch.parameters) {
    KP_CUDA(cuModuleGetFunction, &m_function, module, launch.symbol.c_str());
    m_resources = {.registers = attribute(CU_FUNC_ATTRIBUTE_NUM_REGS),
                   .sharedBytes = attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
                   .localBytes = attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)};
    checkLaunchLimits(
        launch, device,
        {attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK), m_resources.registers, m_resources.sharedBytes});
    if (launch.sharedBytes > attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)) {
        KP_CUDA(cuFuncSetAttribute, m_function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                static_cast<int>(launch.sharedBytes));
    }

    m_config = {launch.grid.x,  launch.grid.y,  launch.grid.z,     launch.block.x,
                launch.block.y, launch.block.z, launch.sharedBytes};
    if (launch.cluster)
        allowCluster(launch, device);
    if (launch.traits.syncsGrid)
        allowGridSync(launch, device);
    m_config.attrs = m_attributes.data();
    m_config.numAttrs = static_cast<unsigned>(m_attributes.size());
    for (Bytes& parameter : m_parameters)
        m_parameterAddresses.push_back(parameter.data());
}

std::uint32_t GpuLaunch::attribute(CUfunction_attribute which) const {
    int value = 0;
    KP_CUDA(cuFuncGetAttribute, &value, which, m_function);
    return static_cast<std::uint32_t>(value);
}

void GpuLaunch::allowCluster(const KernelLaunch& launch, const DeviceInfo& device) {
    const Dim3& cluster = launch.cluster.value();
    KP_CUDA(cuFuncSetAttribute, m_function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
    int largest = 0;
    KP_CUDA(cuOccupancyMaxPotentialClusterSize, &largest, m_function, &m_config);
    checkClusterSize(cluster, device, static_cast<std::uint32_t>(largest));
    CUlaunchAttribute& size = m_attributes.emplace_back();
    size.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
    size.value.clusterDim = {cluster.x, cluster.y, cluster.z};
}

void GpuLaunch::allowGridSync(const KernelLaunch& launch, const DeviceInfo& device) {
    int perMultiprocessor = 0;
    KP_CUDA(cuOccupancyMaxActiveBlocksPerMultiprocessor, &perMultiprocessor, m_function,
            static_cast<int>(launch.block.volume()), launch.sharedBytes);
    checkGridIsResident(launch, device, static_cast<std::uint32_t>(perMultiprocessor));
    CUlaunchAttribute& cooperative = m_attributes.emplace_back();
    cooperative.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
    cooperative.value.cooperative = 1;
}

void GpuLaunch::enqueue() {
    KP_CUDA(cuLaunchKernelEx, &m_config, m_function, m_parameterAddresses.data(), nullptr);
}

} // namespace kp

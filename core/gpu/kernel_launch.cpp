#include "core/gpu/kernel_launch.h"

#include "core/device/launch_limits.h"

namespace kp {

KernelLaunch::KernelLaunch(CUmodule module, const KernelCall& call, const DeviceInfo& device)
    : m_parameters(call.parameters) {
    KP_CUDA(cuModuleGetFunction, &m_function, module, call.symbol.c_str());
    m_resources = {.registers = attribute(CU_FUNC_ATTRIBUTE_NUM_REGS),
                   .sharedBytes = attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
                   .localBytes = attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)};
    checkLaunchLimits(
        call, device,
        {attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK), m_resources.registers, m_resources.sharedBytes});
    if (call.sharedBytes > attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)) {
        KP_CUDA(cuFuncSetAttribute, m_function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                static_cast<int>(call.sharedBytes));
    }

    m_config = {call.grid.x, call.grid.y, call.grid.z, call.block.x, call.block.y, call.block.z, call.sharedBytes};
    if (call.cluster)
        allowCluster(call, device);
    if (call.traits.syncsGrid)
        allowGridSync(call, device);
    m_config.attrs = m_attributes.data();
    m_config.numAttrs = static_cast<unsigned>(m_attributes.size());
    for (Bytes& parameter : m_parameters)
        m_parameterAddresses.push_back(parameter.data());
}

std::uint32_t KernelLaunch::attribute(CUfunction_attribute which) const {
    int value = 0;
    KP_CUDA(cuFuncGetAttribute, &value, which, m_function);
    return static_cast<std::uint32_t>(value);
}

void KernelLaunch::allowCluster(const KernelCall& call, const DeviceInfo& device) {
    const Dim3& cluster = call.cluster.value();
    KP_CUDA(cuFuncSetAttribute, m_function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
    int largest = 0;
    KP_CUDA(cuOccupancyMaxPotentialClusterSize, &largest, m_function, &m_config);
    if (cluster.volume() > static_cast<std::uint64_t>(largest)) {
        throw refusal(call, LaunchPart::Cluster, "It has {} blocks, but the limit for this kernel on the {} is {}.",
                      cluster.volume(), device.name, largest);
    }
    CUlaunchAttribute& size = m_attributes.emplace_back();
    size.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
    size.value.clusterDim = {cluster.x, cluster.y, cluster.z};
}

void KernelLaunch::allowGridSync(const KernelCall& call, const DeviceInfo& device) {
    int perMultiprocessor = 0;
    KP_CUDA(cuOccupancyMaxActiveBlocksPerMultiprocessor, &perMultiprocessor, m_function,
            static_cast<int>(call.block.volume()), call.sharedBytes);
    const std::uint64_t resident = std::uint64_t{device.multiprocessors} * perMultiprocessor;
    if (call.grid.volume() > resident) {
        throw refusal(call, LaunchPart::Grid,
                      "It has {} blocks, but a kernel that synchronises its grid has a limit of the {} "
                      "that fit on the {} at once.",
                      call.grid.volume(), resident, device.name);
    }
    CUlaunchAttribute& cooperative = m_attributes.emplace_back();
    cooperative.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
    cooperative.value.cooperative = 1;
}

void KernelLaunch::bind(const PointerPatch& place, std::uint64_t value) {
    Bytes& parameter = m_parameters.at(place.parameter);
    if (place.offset + sizeof value > parameter.size())
        throw badInput("A pointer lies outside parameter {}.", place.parameter);
    storeRaw(parameter.data() + place.offset, value);
}

void KernelLaunch::enqueue() {
    KP_CUDA(cuLaunchKernelEx, &m_config, m_function, m_parameterAddresses.data(), nullptr);
}

} // namespace kp

#pragma once

#include "core/device/device.h"
#include "core/gpu/handles.h"

namespace kp {

/// A kernel that has passed every check of the device's limits, and can be started any number of times.
class GpuLaunch {
public:
    /// Throws Error, naming the limit, for a launch that the device cannot take.
    GpuLaunch(CUmodule module, const KernelLaunch& launch, const DeviceInfo& device);
    GpuLaunch(const GpuLaunch&) = delete;
    GpuLaunch& operator=(const GpuLaunch&) = delete;

    /// Puts a buffer's address, a texture's handle or a tensor map among the parameters.
    void bind(const BufferArgument& argument, ByteView value) { argument.store(value, m_parameters); }
    void enqueue();

    const KernelResources& resources() const { return m_resources; }
    std::uint64_t blocks() const { return Dim3{m_config.gridDimX, m_config.gridDimY, m_config.gridDimZ}.volume(); }

private:
    std::uint32_t attribute(CUfunction_attribute which) const;
    void allowCluster(const KernelLaunch& launch, const DeviceInfo& device);
    void allowGridSync(const KernelLaunch& launch, const DeviceInfo& device);

    CUfunction m_function = nullptr;
    KernelResources m_resources;
    CUlaunchConfig m_config{};
    std::vector<CUlaunchAttribute> m_attributes;
    std::vector<Bytes> m_parameters;
    std::vector<void*> m_parameterAddresses;
};

} // namespace kp

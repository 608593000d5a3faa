#pragma once

#include "core/device/device.h"
#include "core/gpu/handles.h"

#include "core/gpu/texel_mirror.h"
#include <map>

namespace kp {

/// A GPU in this process, through the Driver API, for the calling thread alone. After a fault, CUDA is unusable
/// in the whole process; so only workers make one.
class GpuDevice : public Device {
public:
    explicit GpuDevice(unsigned index);

    const DeviceInfo& info() const { return m_info; }

    std::optional<DeviceAddress> allocate(const Allocation& allocation) override;
    void free(DeviceAddress allocation) override;
    void write(DeviceAddress target, ByteView bytes) override;
    void read(DeviceAddress source, std::span<std::uint8_t> target) override;
    ModuleId load(const ModuleImage& image) override;
    std::optional<DeviceRange> findVariable(ModuleId module, const std::string& symbol) override;
    TextureHandle createTexture(const TextureImage& image) override;
    void destroyTexture(TextureHandle texture) override;
    Bytes encodeTensorMap(const TensorMap& map) override;
    RunResult launch(ModuleId module, const KernelLaunch& launch, const SimulationPlan& simulation,
                     const RunControl& control) override;

private:
    DeviceInfo m_info;
    Context m_context;
    std::map<DeviceAddress, DeviceMemory> m_allocations;
    std::vector<ModuleHandle> m_modules;
    /// With the memory that each mirrors.
    std::map<TextureHandle, std::pair<std::unique_ptr<TexelMirror>, DeviceAddress>> m_textures;
};

/// Calls `enqueue`, waits for the kernels that it queued, and gives what they printed and any fault.
RunResult runToEnd(const std::function<void()>& enqueue, const RunControl& control);

/// As Device::encodeTensorMap(), for the present context.
Bytes encodeForGpu(const TensorMap& map, int capability);

} // namespace kp

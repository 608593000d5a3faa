#pragma once

#include "core/gpu/gpu_buffer.h"

namespace kp {

/// The buffers of the latest launch. Those that the next launch describes in the same way are kept and restored
/// on the device, which is far quicker than generating them again.
class BufferSet {
public:
    explicit BufferSet(ServiceKernels& services) : m_services(services) {}

    /// Gives these buffers fresh contents again, where it has them, and lets go of all others.
    void keepOnly(std::span<const BufferSpec> specs);

    /// Makes those that it lacks. A variable gets null, and so does a buffer with pointers, since those suit one job
    /// alone. Throws Error, naming the sizes, when they do not fit the device.
    std::vector<std::shared_ptr<const GpuBuffer>> acquire(std::span<const BufferSpec> specs,
                                                          const std::stop_token& stop);

private:
    std::shared_ptr<const GpuBuffer> find(const BufferSpec& spec) const;

    ServiceKernels& m_services;
    std::vector<std::shared_ptr<const GpuBuffer>> m_buffers;
};

} // namespace kp

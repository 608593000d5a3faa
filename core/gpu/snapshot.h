#pragma once

#include "core/gpu/service_kernels.h"

namespace kp {

/// A copy, on the device, of what some memory held before any launch.
class Snapshot {
public:
    /// Copies what `live` holds now.
    Snapshot(DeviceRange live, ServiceKernels& services);

    const DeviceRange& live() const { return m_live; }
    CUdeviceptr copy() const { return m_copy.address(); }
    std::uint64_t checksum() const { return m_checksum; }

    /// Queues the copy back.
    void restore() const;

private:
    DeviceRange m_live;
    DeviceMemory m_copy;
    std::uint64_t m_checksum = 0;
};

/// For each snapshot, whether its live memory differs from it now.
std::vector<bool> findChanged(std::span<const Snapshot* const> snapshots, ServiceKernels& services);

} // namespace kp

#pragma once

#include "core/device/device.h"
#include "core/device/guard_zones.h"
#include "core/device/plan_runner.h"
#include "core/device/relocation.h"
#include "core/gpu/snapshot.h"

#include <stop_token>

namespace kp {

/// A test buffer between its guard zones, with a snapshot of all three as they were generated.
class GpuBuffer {
public:
    /// The device memory that one takes.
    static std::uint64_t footprint(const BufferSpec& spec) { return 2 * (spec.bytes() + 2 * guardZoneBytes); }

    /// Generates and uploads the contents. Throws Error when asked to stop.
    GpuBuffer(BufferSpec spec, ServiceKernels& services, const std::stop_token& stop);
    /// For a variable, whose memory is its module's and has no guard zones.
    GpuBuffer(BufferSpec spec, CUdeviceptr variable, ServiceKernels& services, const std::stop_token& stop);

    /// Moves the pointers in the contents, which then count as the generated ones.
    void relocate(const Relocation& relocation, ServiceKernels& services);

    const BufferSpec& spec() const { return m_spec; }
    CUdeviceptr address() const { return m_address; }
    const Snapshot& snapshot() const { return m_snapshot; }

    std::vector<Finding> checkGuardZones() const;
    void read(Moment moment, std::uint64_t offset, std::span<std::uint8_t> target) const;

private:
    CUdeviceptr zoneAddress(GuardSide side) const;
    DeviceRange upload(const std::stop_token& stop) const;

    BufferSpec m_spec;
    DeviceMemory m_memory; ///< None for a variable.
    CUdeviceptr m_address;
    Snapshot m_snapshot;
};

} // namespace kp

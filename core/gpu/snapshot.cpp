#include "core/gpu/snapshot.h"

namespace kp {

Snapshot::Snapshot(DeviceRange live, ServiceKernels& services) : m_live(live), m_copy(live.bytes) {
    KP_CUDA(cuMemcpyDtoDAsync, m_copy.address(), live.address, live.bytes, nullptr);
    m_checksum = services.checksums({&m_live, 1}).front();
}

void Snapshot::restore() const {
    KP_CUDA(cuMemcpyDtoDAsync, m_live.address, m_copy.address(), m_live.bytes, nullptr);
}

std::vector<bool> findChanged(std::span<const Snapshot* const> snapshots, ServiceKernels& services) {
    std::vector<DeviceRange> ranges;
    ranges.reserve(snapshots.size());
    for (const Snapshot* snapshot : snapshots)
        ranges.push_back(snapshot->live());
    const std::vector<std::uint64_t> sums = services.checksums(ranges);
    std::vector<bool> changed;
    changed.reserve(sums.size());
    for (std::size_t index = 0; index < sums.size(); ++index)
        changed.push_back(sums[index] != snapshots[index]->checksum());
    return changed;
}

} // namespace kp

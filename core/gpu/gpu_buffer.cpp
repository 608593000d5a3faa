#include "core/gpu/gpu_buffer.h"

#include "core/base/parallel.h"
#include "core/data/generator.h"

namespace kp {

GpuBuffer::GpuBuffer(BufferSpec spec, ServiceKernels& services, const std::stop_token& stop)
    : m_spec(std::move(spec)), m_memory(m_spec.bytes() + 2 * guardZoneBytes),
      m_address(m_memory.address() + guardZoneBytes), m_snapshot(upload(stop), services) {}

GpuBuffer::GpuBuffer(BufferSpec spec, CUdeviceptr variable, ServiceKernels& services, const std::stop_token& stop)
    : m_spec(std::move(spec)), m_address(variable), m_snapshot(upload(stop), services) {}

CUdeviceptr GpuBuffer::zoneAddress(GuardSide side) const {
    return side == GuardSide::Before ? m_memory.address() : address() + m_spec.bytes();
}

DeviceRange GpuBuffer::upload(const std::stop_token& stop) const {
    const bool isVariable = m_memory.address() == 0;
    const std::uint64_t size = m_spec.element.size;
    Bytes part;
    const std::uint64_t elements = isVariable && m_spec.fill == Fill::Initial ? 0 : m_spec.elementCount();
    forEachBatch(elements, size, stop, [&](std::uint64_t first, std::uint64_t count) {
        part.resize(count * size);
        if (first == 0 || m_spec.fill != Fill::Constant)
            generate(m_spec, first, part, stop);
        KP_CUDA(cuMemcpyHtoD, address() + first * size, part.data(), part.size());
    });
    if (isVariable)
        return {m_address, m_spec.bytes()};
    for (const GuardSide side : {GuardSide::Before, GuardSide::After})
        KP_CUDA(cuMemcpyHtoD, zoneAddress(side), guardPattern(m_spec, side).data(), guardZoneBytes);
    return {m_memory.address(), m_spec.bytes() + 2 * guardZoneBytes};
}

void GpuBuffer::relocate(const Relocation& relocation, ServiceKernels& services) {
    if (!m_spec.holdsPointers || m_spec.bytes() == 0)
        return;
    Bytes contents(m_spec.bytes());
    read(Moment::After, 0, contents);
    relocation.toDevice(m_spec, contents);
    KP_CUDA(cuMemcpyHtoD, m_address, contents.data(), contents.size());
    m_snapshot = Snapshot(m_snapshot.live(), services);
}

std::vector<Finding> GpuBuffer::checkGuardZones() const {
    std::vector<Finding> findings;
    if (m_memory.address() == 0)
        return findings;
    Bytes zone(guardZoneBytes);
    for (const GuardSide side : {GuardSide::Before, GuardSide::After}) {
        KP_CUDA(cuMemcpyDtoH, zone.data(), zoneAddress(side), zone.size());
        if (auto finding = checkGuardZone(m_spec, side, zone))
            findings.push_back(std::move(*finding));
    }
    return findings;
}

void GpuBuffer::read(Moment moment, std::uint64_t offset, std::span<std::uint8_t> target) const {
    if (offset > m_spec.bytes() || target.size() > m_spec.bytes() - offset)
        throw badInput("{} has {} bytes, so {} cannot be read from {}.", m_spec.name, m_spec.bytes(), target.size(),
                       offset);
    const CUdeviceptr start =
        moment == Moment::After ? m_address : m_snapshot.copy() + (m_address - m_snapshot.live().address);
    if (!target.empty())
        KP_CUDA(cuMemcpyDtoH, target.data(), start + offset, target.size());
}

} // namespace kp

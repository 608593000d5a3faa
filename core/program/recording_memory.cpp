#include "core/program/recording_memory.h"

#include "core/device/relocation.h"
#include "core/sim/exec/address_map.h"

namespace kp {

LaunchMemory::LaunchMemory(const LaunchMoment& moment, Device& device) : m_moment(moment), m_device(device) {
    for (std::size_t index = 0; index < moment.memory.size(); ++index)
        m_extents[moment.memory[index].range.address] = {moment.memory[index].range.bytes, index};
}

std::optional<MemoryPlace> LaunchMemory::find(DeviceAddress address, std::uint64_t margin) const {
    const auto found = findRangeNear(m_extents, address, margin);
    if (found == m_extents.end())
        return std::nullopt;
    return MemoryPlace{found->second.allocation, static_cast<std::int64_t>(address - found->first)};
}

StrayAddress LaunchMemory::classify(DeviceAddress address) {
    constexpr std::uint64_t mostFunctions = 1U << 16U;
    constexpr std::uint64_t mostRegions = 1U << 20U;
    if (!m_moment.device.can.interpretPtx)
        return StrayAddress::Other;
    if (address - sim::addresses::ofFunction(0) < mostFunctions)
        return StrayAddress::Function;
    const std::uint64_t slot = sim::addresses::slotOf(address);
    const DeviceAddress start = sim::addresses::originOf(slot);
    if (slot - sim::addresses::FirstRegionSlot >= mostRegions || address - start > UINT32_MAX)
        return StrayAddress::Other;

    const auto [known, isNew] = m_straySlots.try_emplace(slot, StrayAddress::Unlisted);
    try {
        if (std::array<std::uint8_t, 1> byte{}; isNew)
            m_device.read(start, byte);
    } catch (const Error&) {
        known->second = StrayAddress::Freed;
    }
    return known->second;
}

const Bytes& LaunchMemory::readOnce(std::map<std::size_t, Bytes>& known, std::size_t allocation) {
    const DeviceRange& range = m_moment.memory[allocation].range;
    const auto [contents, isNew] = known.try_emplace(allocation, range.bytes);
    if (isNew)
        m_device.read(range.address, contents->second);
    return contents->second;
}

const Bytes& LaunchMemory::before(std::size_t allocation) {
    return readOnce(m_before, allocation);
}

const Bytes& LaunchMemory::after(std::size_t allocation) {
    return readOnce(m_after, allocation);
}

Bytes LaunchMemory::texelsOf(const TextureImage& image) const {
    Bytes pitched(image.bytes());
    m_device.read(image.address, pitched);
    Bytes texels;
    for (std::uint64_t start = 0; start < pitched.size(); start += image.rowBytes) {
        const ByteView row = ByteView(pitched).subspan(start, image.extent[0] * image.texelBytes());
        texels.insert(texels.end(), row.begin(), row.end());
    }
    return texels;
}

} // namespace kp

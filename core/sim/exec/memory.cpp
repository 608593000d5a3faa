#include "core/sim/exec/memory.h"

#include "core/base/error.h"
#include "core/base/this_process.h"
#include "core/base/units.h"
#include "core/sim/exec/address_map.h"

namespace kp::sim {
namespace {

constexpr std::uint64_t gridWorkspaceBytes = 8;
/// Far from the numbers that a kernel might pass by mistake.
constexpr std::uint64_t firstTexelHandle = 0x7E7E0001;

/// A freed region stays empty until this many more are freed, so that a use after free is seen as one.
constexpr std::size_t freedRegionsKept = 1024;

TexelView viewOf(const Region& region, const BufferSpec& spec, const TextureOptions& options) {
    TexelView view{.region = &region,
                   .scalar = spec.element.lanes.front().scalar,
                   .channels = static_cast<unsigned>(spec.element.lanes.size()),
                   .options = options};
    const std::vector<std::uint64_t> shape = options.isLinearMemory ? std::vector{spec.elementCount()} : spec.shape;
    if (shape.size() > view.extent.size() || view.channels > 4 || !spec.element.isUniform() ||
        sizeOf(view.scalar) > 4 || region.bytes == 0)
        throw badInput("{} cannot be a texture or a surface.", spec.name);
    view.dimensions = static_cast<unsigned>(shape.size());
    std::copy(shape.rbegin(), shape.rend(), view.extent.begin());
    return view;
}

} // namespace

GlobalMemory::GlobalMemory() {
    allocate({"the kernel's parameters"}, ptx::Space::Constant);
    allocate({"the grid's barrier", gridWorkspaceBytes});
}

std::uint64_t GlobalMemory::limitBytes() {
    static const std::uint64_t limit = usableMemoryBytes() / 4 * 3;
    return limit;
}

void GlobalMemory::setStorage(std::size_t region, std::uint64_t bytes) {
    m_storage[region] = ZeroedMemory(bytes);
    m_bytesInUse += bytes - std::exchange(m_regions[region].bytes, bytes);
    m_regions[region].data = m_storage[region].data();
}

std::optional<DeviceAddress> GlobalMemory::allocate(const Allocation& allocation, ptx::Space space) {
    if (allocation.bytes >= addresses::mostRegionBytes || m_bytesInUse + allocation.bytes > limitBytes())
        return std::nullopt;
    std::size_t index = m_regions.size();
    if (m_freed.size() > freedRegionsKept) {
        index = m_freed.front();
        m_freed.pop_front();
    } else {
        m_regions.emplace_back();
        m_storage.emplace_back();
    }
    m_regions[index] = {.name = allocation.name,
                        .space = space,
                        .index = static_cast<std::uint32_t>(index),
                        .elementBytes = allocation.elementBytes};
    setStorage(index, allocation.bytes);
    return addresses::ofRegion(index);
}

void GlobalMemory::free(DeviceAddress allocation) {
    Region& region = regionAt(allocation);
    setStorage(region.index, 0);
    region.isFreed = true;
    m_freed.push_back(region.index);
}

Region& GlobalMemory::regionAt(DeviceAddress allocation) {
    const std::uint64_t index = addresses::slotOf(allocation) - addresses::FirstRegionSlot;
    if (index < FirstAllocatedRegion || index >= m_regions.size() || allocation != addresses::ofRegion(index) ||
        m_regions[index].isFreed)
        throw badInput("No allocation starts at {:#x}.", allocation);
    return m_regions[index];
}

std::span<std::uint8_t> GlobalMemory::bytesAt(DeviceAddress address, std::uint64_t count) {
    const DeviceAddress start = addresses::originOf(addresses::slotOf(address));
    const Region& region = regionAt(start);
    if (address - start > region.bytes || count > region.bytes - (address - start))
        throw badInput("That is past the end of {}.", region.name);
    return {region.data + (address - start), count};
}

void GlobalMemory::bind(const Program& program, std::span<const Bytes> parameters) {
    const std::vector<KernelParameter>& places = program.parameters;
    if (!std::ranges::equal(places, parameters, {}, &KernelParameter::bytes, &Bytes::size))
        throw badInput("The launch's arguments do not have the number and sizes of the kernel's parameters.");
    setStorage(ParameterRegion, places.empty() ? 0 : places.back().offset + places.back().bytes);
    for (std::size_t index = 0; index < places.size(); ++index)
        std::ranges::copy(parameters[index], m_regions[ParameterRegion].data + places[index].offset);
    std::fill_n(m_regions[GridWorkspaceRegion].data, gridWorkspaceBytes, 0);
}

std::uint64_t GlobalMemory::addTexture(DeviceAddress allocation, const BufferSpec& layout,
                                       const TextureOptions& options) {
    m_texels.push_back(viewOf(regionAt(allocation), layout, options));
    return firstTexelHandle + m_texels.size() - 1;
}

const TexelView* GlobalMemory::texelsOf(std::uint64_t handle) const {
    return handle - firstTexelHandle < m_texels.size() ? &m_texels[handle - firstTexelHandle] : nullptr;
}

} // namespace kp::sim

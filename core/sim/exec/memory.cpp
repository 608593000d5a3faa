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

/// How far outside attached memory an address still counts as made from it.
constexpr std::uint64_t attachedMargin = 64U << 10U;
constexpr std::uint64_t heapGranule = 16;

} // namespace

DeviceAddress Region::address() const {
    return hostAddress != 0 ? hostAddress : addresses::ofRegion(index);
}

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
    Region& region = newRegion();
    region.name = allocation.name;
    region.space = space;
    region.elementBytes = allocation.elementBytes;
    setStorage(region.index, allocation.bytes);
    return addresses::ofRegion(region.index);
}

Region& GlobalMemory::newRegion() {
    std::size_t index = m_regions.size();
    if (m_mayReuseRegions && m_freed.size() > freedRegionsKept) {
        index = m_freed.front();
        m_freed.pop_front();
        if (const auto former = m_attached.find(m_regions[index].hostAddress);
            former != m_attached.end() && former->second == index)
            m_attached.erase(former);
    } else {
        m_regions.emplace_back();
        m_storage.emplace_back();
    }
    return m_regions[index] = {.index = static_cast<std::uint32_t>(index)};
}

void GlobalMemory::attach(const std::string& name, DeviceAddress address, std::span<std::uint8_t> bytes) {
    const DeviceAddress end = address + bytes.size();
    if (address == 0 || end <= address || end > addresses::hostAddressEnd)
        throw badInput("{:#x} is no address of the host's that the simulator can reach.", address);
    auto other = m_attached.upper_bound(address);
    for (other = other == m_attached.begin() ? other : std::prev(other);
         other != m_attached.end() && other->first < end;) {
        const Region& region = m_regions[other->second];
        if (!region.isFreed && other->first + region.bytes > address)
            throw badInput("{} overlaps {}.", name, region.name);
        other = region.isFreed && other->first >= address ? m_attached.erase(other) : std::next(other);
    }
    Region& region = newRegion();
    region = {name, ptx::Space::Global, region.index, bytes.data(), bytes.size()};
    region.hostAddress = address;
    m_attached[address] = region.index;
}

const Region* GlobalMemory::attachedNear(DeviceAddress address) const {
    const auto after = m_attached.upper_bound(address);
    const Region* before = after != m_attached.begin() ? &m_regions[std::prev(after)->second] : nullptr;
    if (before != nullptr && address - before->hostAddress < before->bytes + attachedMargin)
        return before;
    return after != m_attached.end() && after->first - address < attachedMargin ? &m_regions[after->second] : nullptr;
}

DeviceAddress GlobalMemory::allocateOnHeap(const Allocation& allocation, std::uint64_t heapBytes) {
    const std::uint64_t taken = alignedUp(allocation.bytes, heapGranule);
    const bool fits = allocation.bytes <= heapBytes && m_heapBytesInUse + taken <= heapBytes;
    const std::optional<DeviceAddress> address = fits ? allocate(allocation) : std::nullopt;
    if (address) {
        regionAt(*address).isOnHeap = true;
        m_heapBytesInUse += taken;
    }
    return address.value_or(0);
}

bool GlobalMemory::freeOnHeap(DeviceAddress allocation) {
    const std::uint64_t index = addresses::slotOf(allocation) - addresses::FirstRegionSlot;
    if (index >= m_regions.size() || allocation != addresses::ofRegion(index) || !m_regions[index].isOnHeap ||
        m_regions[index].isFreed)
        return false;
    m_heapBytesInUse -= alignedUp(m_regions[index].bytes, heapGranule);
    free(allocation);
    return true;
}

void GlobalMemory::free(DeviceAddress allocation) {
    Region& region = regionAt(allocation);
    if (region.hostAddress != 0)
        region.bytes = 0; // It never counted.
    setStorage(region.index, 0);
    region.isFreed = true;
    region.writtenBytes.reset();
    for (std::optional<TexelView>& view : m_texels) {
        if (view && view->region == region.index)
            view->data = nullptr;
    }
    m_freed.push_back(region.index);
}

std::pair<Region*, DeviceAddress> GlobalMemory::regionAround(DeviceAddress address) {
    const Region* attached = address < addresses::hostAddressEnd ? attachedNear(address) : nullptr;
    const std::uint64_t index =
        attached != nullptr ? attached->index : addresses::slotOf(address) - addresses::FirstRegionSlot;
    if (index < FirstAllocatedRegion || index >= m_regions.size() || m_regions[index].isFreed)
        throw badInput("Nothing is allocated at {:#x}.", address);
    return {&m_regions[index], attached != nullptr ? attached->hostAddress : addresses::ofRegion(index)};
}

Region& GlobalMemory::regionAt(DeviceAddress allocation) {
    const auto [region, start] = regionAround(allocation);
    if (allocation != start)
        throw badInput("No allocation starts at {:#x}.", allocation);
    return *region;
}

std::span<std::uint8_t> GlobalMemory::bytesAt(DeviceAddress address, std::uint64_t count) {
    const auto [region, start] = regionAround(address);
    if (address - start > region->bytes || count > region->bytes - (address - start))
        throw badInput("That is past the end of {}.", region->name);
    return {region->data + (address - start), count};
}

std::span<std::uint8_t> GlobalMemory::bytesToWrite(DeviceAddress address, std::uint64_t count) {
    const std::span<std::uint8_t> bytes = bytesAt(address, count);
    if (const auto [region, start] = regionAround(address); region->writtenBytes)
        region->writtenBytes->markFromHost(address - start, count);
    return bytes;
}

void GlobalMemory::followWrites(DeviceAddress allocation, bool startsUndefined) {
    Region& region = regionAt(allocation);
    region.writtenBytes = std::make_shared<WrittenBytes>(region.bytes, startsUndefined);
}

std::vector<DeviceAddress> GlobalMemory::takeWritten() {
    std::vector<DeviceAddress> written;
    for (const Region& region : m_regions) {
        if (std::exchange(region.isWritten, false))
            written.push_back(region.address());
    }
    return written;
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

TextureHandle GlobalMemory::addTexture(const TextureImage& image) {
    UInt128 bytes = image.rowBytes;
    for (const std::uint64_t count : {image.extent[1], image.extent[2], std::max<std::uint64_t>(image.layers, 1)})
        bytes = std::min<UInt128>(bytes * count, addresses::mostRegionBytes);
    if (bytes == 0 || bytes == addresses::mostRegionBytes || image.channels - 1 >= 4 || sizeOf(image.scalar) > 4 ||
        image.dimensions - 1 >= 3 || image.extent[0] - 1 >= image.rowBytes / image.texelBytes())
        throw badInput("That cannot be a texture or a surface.");
    std::uint8_t* const data = bytesAt(image.address, image.bytes()).data();
    m_texels.emplace_back(TexelView{image, regionAround(image.address).first->index, data});
    return firstTexelHandle + m_texels.size() - 1;
}

void GlobalMemory::dropTexture(TextureHandle texture) {
    if (texelsOf(texture) != nullptr)
        m_texels[texture - firstTexelHandle].reset();
}

const TexelView* GlobalMemory::texelsOf(TextureHandle handle) const {
    const std::uint64_t index = handle - firstTexelHandle;
    return index < m_texels.size() && m_texels[index] ? &*m_texels[index] : nullptr;
}

} // namespace kp::sim

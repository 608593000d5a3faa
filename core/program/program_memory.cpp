#include "core/program/program_memory.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/binary/demangle.h"
#include "core/program/memory_watch.h"
#include "core/sim/exec/memory.h"

namespace kp {
namespace {

using runtime::MemoryKind;

/// Between pieces of the shared file. It is also a multiple of any size of page.
constexpr std::uint64_t sharedGap = 256U << 10U;

std::string_view freeingFunctionOf(MemoryKind kind) {
    if (kind == MemoryKind::Registered)
        return "cudaHostUnregister";
    return kind == MemoryKind::Pinned ? "cudaFreeHost" : "cudaFree";
}

std::optional<Scalar> texelScalarOf(const runtime::CreateTexture& texture) {
    if (texture.formatKind == cudaChannelFormatKindFloat)
        return texture.bits == 16 ? Scalar::F16 : Scalar::F32;
    if (texture.formatKind == cudaChannelFormatKindSigned || texture.formatKind == cudaChannelFormatKindUnsigned)
        return integerOfSize(texture.bits / 8, texture.formatKind == cudaChannelFormatKindSigned);
    return std::nullopt;
}

AddressMode addressModeOf(std::uint32_t mode) {
    constexpr std::array modes{AddressMode::Wrap, AddressMode::Clamp, AddressMode::Mirror, AddressMode::Border};
    if (mode >= modes.size())
        throw CallFailure{};
    return modes.at(mode);
}

} // namespace

void ProgramMemory::requireRoom(std::uint64_t bytes, const SourceLine& place) {
    const std::uint64_t used = m_hostBytes + (m_gpu.can.interpretPtx ? m_deviceBytes : 0);
    if (used + bytes <= sim::GlobalMemory::limitBytes())
        return;
    m_watch.report(FindingKind::Unsupported,
                   fmt::format("The program needs {} of memory by now, and this machine can give it {}. Run it on less "
                               "data.",
                               formatBytes(used + bytes), formatBytes(sim::GlobalMemory::limitBytes())),
                   place);
    throw RunEnded{};
}

DeviceAddress ProgramMemory::allocateOnDevice(const ProgramAllocation& allocation) {
    const std::uint64_t bytes = allocation.range.bytes;
    const bool fits = bytes <= m_gpu.memoryBytes - m_deviceBytes;
    if (fits && m_device.hostMemory() != nullptr)
        requireRoom(bytes, allocation.place);
    const auto address = fits ? m_device.allocate({allocation.description(), bytes}) : std::nullopt;
    if (!address) {
        throw CallFailure{cudaErrorMemoryAllocation,
                          fmt::format("It asks for {}, and the {} has {} free.", formatBytes(bytes), m_gpu.name,
                                      formatBytes(m_gpu.memoryBytes - m_deviceBytes))};
    }
    m_deviceBytes += bytes;
    return *address;
}

/// Each goes after the one before, so that a stale pointer stays stale for as long as can be.
DeviceAddress ProgramMemory::placeInSharedFile(const ProgramAllocation& allocation) {
    const std::uint64_t bytes = allocation.range.bytes;
    const DeviceRange file = m_shared.range();
    if (bytes > file.bytes / 2)
        throw CallFailure{cudaErrorMemoryAllocation, fmt::format("It asks for {}.", formatBytes(bytes))};
    requireRoom(bytes, allocation.place);
    const std::uint64_t taken = (bytes + sharedGap - 1) / sharedGap * sharedGap + sharedGap;
    for (std::uint64_t passed = 0; passed < file.bytes; passed += taken) {
        if (m_nextSharedOffset == 0 || m_nextSharedOffset + taken > file.bytes)
            m_nextSharedOffset = runtime::stagingBytes + sharedGap;
        const DeviceAddress address = file.address + std::exchange(m_nextSharedOffset, m_nextSharedOffset + taken);
        if (!m_watch.allocations().overlapsLive({address - sharedGap, taken + sharedGap}))
            return address;
    }
    throw CallFailure{cudaErrorMemoryAllocation};
}

DeviceAddress ProgramMemory::keep(ProgramAllocation allocation) {
    if (m_memoryWatch != nullptr)
        m_memoryWatch->noteAllocation(allocation);
    return m_watch.allocations().add(std::move(allocation)).range.address;
}

DeviceAddress ProgramMemory::allocate(const runtime::Allocate& request, std::string_view name,
                                      const SourceLine& place) {
    ProgramAllocation allocation{request.kind,
                                 {request.range.address, request.range.bytes},
                                 name.empty() ? m_watch.source().pointerAllocatedOn(place)
                                              : demangle(std::string(name)),
                                 place};
    DeviceRange& range = allocation.range;
    HostMemoryAccess* const host = m_device.hostMemory();
    if (request.kind == MemoryKind::Device) {
        range.address = allocateOnDevice(allocation);
        return keep(std::move(allocation));
    }
    if (request.kind == MemoryKind::Managed && host == nullptr)
        m_watch.refuse("managed memory on a device in another process", place);
    std::span<std::uint8_t> bytes;
    if (request.kind == MemoryKind::Registered) {
        if (m_watch.allocations().overlapsLive(range))
            throw CallFailure{cudaErrorHostMemoryAlreadyRegistered};
        requireRoom(std::min(range.bytes, runtime::sharedMemoryBytes), place);
        bytes = m_registeredCopies[range.address] = Bytes(range.bytes);
    } else {
        range.address = placeInSharedFile(allocation);
        bytes = m_shared.bytesAt(range);
    }
    if (host != nullptr)
        host->attach(allocation.description(), range.address, bytes);
    m_hostBytes += range.bytes;
    return keep(std::move(allocation));
}

void ProgramMemory::release(const ProgramAllocation& allocation, const SourceLine& place) {
    if (m_memoryWatch != nullptr)
        m_memoryWatch->noteLastUse(allocation);
    const DeviceRange range = allocation.range;
    const bool isOnDevice = allocation.kind == MemoryKind::Device;
    if (isOnDevice ? !m_isDeviceLost : m_device.hostMemory() != nullptr)
        m_device.free(range.address);
    if (allocation.kind == MemoryKind::Registered)
        m_registeredCopies.erase(range.address);
    else if (!isOnDevice)
        m_shared.discard(range);
    (isOnDevice ? m_deviceBytes : m_hostBytes) -= range.bytes;
    m_watch.allocations().noteFreed(range.address, place);
}

std::uint64_t ProgramMemory::free(const runtime::Free& request, const SourceLine& place) {
    const ProgramAllocation* memory = m_watch.allocations().holding(request.address);
    if (memory == nullptr || !memory->symbol.empty() || (memory->freedAt && memory->kind == MemoryKind::Registered))
        throw CallFailure{.explanation = "The pointer is not one that CUDA allocated."};
    const std::string name = memory->description();
    if (memory->freedAt)
        m_watch.failCall(FindingKind::UseAfterFree, fmt::format("{} is freed a second time.", name), place,
                         *memory->freedAt);
    if (request.address != memory->range.address)
        throw CallFailure{.explanation = fmt::format("The pointer is not to the start of {}.", name)};
    if (freeingFunctionOf(memory->kind) != freeingFunctionOf(request.kind))
        throw CallFailure{.explanation = fmt::format("{} takes {}.", name, freeingFunctionOf(memory->kind))};
    const bool isShared = memory->kind == MemoryKind::Pinned || memory->kind == MemoryKind::Managed;
    const std::uint64_t bytes = isShared ? memory->range.bytes : 0;
    release(*memory, place);
    return bytes;
}

void ProgramMemory::reset(const SourceLine& place) {
    while (!m_textures.empty())
        destroyTexture(m_textures.begin()->first);
    for (const ProgramAllocation* allocation : m_watch.allocations().live()) {
        if (allocation->symbol.empty())
            release(*allocation, place);
    }
}

std::uint64_t ProgramMemory::freeBytes() const {
    const std::uint64_t onGpu = m_gpu.memoryBytes - m_deviceBytes;
    // A program that takes what is free must still fit this machine.
    const std::uint64_t limit = sim::GlobalMemory::limitBytes();
    return m_gpu.can.interpretPtx ? std::min(onGpu, limit - std::min(limit, m_deviceBytes + m_hostBytes)) : onGpu;
}

MemoryKind ProgramMemory::kindAt(DeviceAddress address) {
    const ProgramAllocation* memory = m_watch.allocations().holding(address);
    return memory != nullptr && !memory->freedAt ? memory->kind : MemoryKind::Pageable;
}

TextureHandle ProgramMemory::createTexture(const runtime::CreateTexture& texture, const SourceLine& place) {
    const std::optional<Scalar> scalar = texelScalarOf(texture);
    if (!scalar)
        m_watch.refuse("textures of packed or compressed formats", place);
    TextureImage image{
        texture.texels.address, *scalar,        texture.channels,      texture.dimensions, texture.extent,
        texture.texels.pitch,   texture.layers, texture.isCubeMap != 0};
    image.options = {.isSurface = texture.isSurface != 0,
                     .filter = texture.isFiltered != 0 ? TextureFilter::Linear : TextureFilter::Point,
                     .isNormalized = texture.isNormalized != 0,
                     .readsFloats = texture.readsFloats != 0,
                     .isLinearMemory = texture.isLinearMemory != 0};
    std::ranges::transform(texture.addressModes, image.options.addressModes.begin(), addressModeOf);
    if (checkRange({image.address, image.bytes()}, "The texture covers", place) == nullptr)
        throw CallFailure{.explanation = "A texture cannot lie in the host's own memory."};
    const TextureHandle handle = m_device.createTexture(image);
    m_textures[handle] = image;
    return handle;
}

Bytes ProgramMemory::encodeTensorMap(const TensorMap& map) {
    if (m_gpu.capability < 90)
        throw badInput("The {} has no tensor maps; they need compute capability 9.0.", m_gpu.name);
    Bytes encoded = m_device.encodeTensorMap(map);
    m_tensorMaps.add(encoded, map);
    return encoded;
}

Bytes ProgramMemory::moveTensorMap(ByteView encoded, DeviceAddress address) {
    const TensorMap* const known = m_tensorMaps.find(encoded);
    if (known == nullptr)
        throw badInput("It was not made by cuTensorMapEncodeTiled.");
    TensorMap moved = *known;
    moved.address = address;
    return encodeTensorMap(moved);
}

void ProgramMemory::destroyTexture(TextureHandle texture) {
    if (m_textures.erase(texture) > 0 && !m_isDeviceLost)
        m_device.destroyTexture(texture);
}

} // namespace kp

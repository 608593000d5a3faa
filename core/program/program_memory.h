#pragma once

#include "core/program/program_watch.h"
#include "core/program/shared_file.h"
#include "core/program/tensor_maps.h"

namespace kp {

class MemoryWatch;

/// The memory of a program on the stand-in runtime. A call that is to fail throws CallFailure.
class ProgramMemory {
public:
    ProgramMemory(Device& device, const DeviceInfo& gpu, ProgramWatch& watch, MemoryWatch* memoryWatch,
                  DeviceAddress sharedStart)
        : m_device(device), m_gpu(gpu), m_watch(watch), m_memoryWatch(memoryWatch), m_shared(sharedStart) {}

    const FileDescriptor& sharedFile() const { return m_shared.descriptor(); }

    DeviceAddress allocate(const runtime::Allocate& request, std::string_view name, const SourceLine& place);
    /// Gives how many bytes of the shared file that was.
    std::uint64_t free(const runtime::Free& request, const SourceLine& place);
    /// Frees all but the managed variables.
    void reset(const SourceLine& place);
    /// After a GPU's fault, which takes its memory with it.
    void noteDeviceLost() { m_isDeviceLost = true; }
    std::uint64_t freeBytes() const;
    runtime::MemoryKind kindAt(DeviceAddress address);

    runtime::CopyEnds checkCopy(const runtime::CheckCopy& copy, const SourceLine& place);
    void move(const runtime::Move& rows);
    runtime::MemoryKind fill(const runtime::Fill& fill, const SourceLine& place);

    TextureHandle createTexture(const runtime::CreateTexture& texture, const SourceLine& place);
    void destroyTexture(TextureHandle texture);
    const std::map<TextureHandle, TextureImage>& textures() const { return m_textures; }

    /// These two throw Error, naming the rule that the map breaks.
    Bytes encodeTensorMap(const TensorMap& map);
    Bytes moveTensorMap(ByteView encoded, DeviceAddress address);
    const KnownTensorMaps& tensorMaps() const { return m_tensorMaps; }

private:
    DeviceAddress allocateOnDevice(const ProgramAllocation& allocation);
    DeviceAddress placeInSharedFile(const ProgramAllocation& allocation);
    void requireRoom(std::uint64_t bytes, const SourceLine& place);
    DeviceAddress keep(ProgramAllocation allocation);
    void release(const ProgramAllocation& allocation, const SourceLine& place);

    // In program_copies.cpp.
    /// The allocation that has all of the range; null for the host's own memory. `action` is "The copy writes".
    const ProgramAllocation* checkRange(runtime::Range range, std::string_view action, const SourceLine& place);
    void checkHeap(std::uint64_t bytes, std::uint64_t heapBytes, std::string_view action, const SourceLine& place);
    /// Null for the device's memory.
    std::uint8_t* bytesInThisProcess(DeviceRange range);
    void moveRow(DeviceAddress target, DeviceAddress source, std::uint64_t bytes);
    void watchCopy(const runtime::CheckCopy& copy, bool isToDevice, bool isFromDevice, const SourceLine& place);

    Device& m_device;
    const DeviceInfo& m_gpu;
    ProgramWatch& m_watch;
    MemoryWatch* m_memoryWatch; ///< May be null.
    SharedFile m_shared;
    std::uint64_t m_nextSharedOffset = 0;
    std::uint64_t m_deviceBytes = 0;
    std::uint64_t m_hostBytes = 0;
    std::map<DeviceAddress, Bytes> m_registeredCopies;
    std::map<TextureHandle, TextureImage> m_textures;
    KnownTensorMaps m_tensorMaps;
    bool m_isDeviceLost = false;
};

} // namespace kp

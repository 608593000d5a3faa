// The copies and fills of ProgramMemory.

#include "core/base/text.h"
#include "core/program/memory_watch.h"
#include "core/program/program_memory.h"
#include "core/sim/exec/address_map.h"

namespace kp {
namespace {

constexpr std::uint64_t mostBytesAtOnce = 4U << 20U;

runtime::MemoryKind kindOf(const ProgramAllocation* memory) {
    return memory != nullptr ? memory->kind : runtime::MemoryKind::Pageable;
}

bool isDevices(const ProgramAllocation* memory) {
    return kindOf(memory) == runtime::MemoryKind::Device;
}

bool isHostsOwn(const ProgramAllocation* memory) {
    return memory == nullptr;
}

cudaMemcpyKind directionOf(bool isFromDevice, bool isToDevice) {
    if (isFromDevice)
        return isToDevice ? cudaMemcpyDeviceToDevice : cudaMemcpyDeviceToHost;
    return isToDevice ? cudaMemcpyHostToDevice : cudaMemcpyHostToHost;
}

std::string_view nameOfDirection(int kind) {
    constexpr std::array<std::string_view, 4> names{"cudaMemcpyHostToHost", "cudaMemcpyHostToDevice",
                                                    "cudaMemcpyDeviceToHost", "cudaMemcpyDeviceToDevice"};
    return names.at(static_cast<std::size_t>(kind));
}

std::string describeEnd(const ProgramAllocation* memory) {
    if (memory == nullptr)
        return "the host's memory";
    return memory->description() + (isDevices(memory) ? " on the device" : "");
}

} // namespace

const ProgramAllocation* ProgramMemory::checkRange(runtime::Range range, std::string_view action,
                                                   const SourceLine& place) {
    constexpr std::uint64_t nearNull = 1U << 16U;
    const ProgramAllocation* memory = m_watch.allocations().around(range.address);
    if (range.address < nearNull)
        m_watch.failCall(FindingKind::BadCopy, fmt::format("{} memory through a null pointer.", action), place);
    if (memory == nullptr && range.address >= sim::addresses::hostAddressEnd) {
        m_watch.failCall(FindingKind::BadCopy,
                         fmt::format("{} address {:#x}, which the host has not allocated.", action, range.address),
                         place);
    }
    if (memory == nullptr)
        return nullptr;
    const std::uint64_t offset = range.address - memory->range.address;
    const bool fits = offset <= memory->range.bytes && range.bytes <= memory->range.bytes - offset;
    if (memory->kind == runtime::MemoryKind::Registered) // It is still the host's own.
        return fits && !memory->freedAt ? memory : nullptr;
    if (memory->freedAt) {
        m_watch.failCall(FindingKind::UseAfterFree,
                         fmt::format("{} {}, which had been freed.", action, memory->description()), place,
                         *memory->freedAt);
    }
    if (!fits) {
        const std::string from = offset != 0 ? fmt::format(" from byte {}", static_cast<std::int64_t>(offset)) : "";
        m_watch.failCall(FindingKind::BadCopy,
                         fmt::format("{} {}{} of {}, which has {}.", action, counted(range.bytes, "byte"), from,
                                     memory->description(), groupDigits(memory->range.bytes)),
                         place, memory->place);
    }
    return memory;
}

/// A GPU's runtime does not notice, so the call succeeds.
void ProgramMemory::checkHeap(std::uint64_t bytes, std::uint64_t heapBytes, std::string_view action,
                              const SourceLine& place) {
    if (heapBytes != 0 && bytes > heapBytes) {
        m_watch.report(FindingKind::BadCopy,
                       fmt::format("{} {} of the host's memory, where malloc or new gave {}.", action,
                                   counted(bytes, "byte"), groupDigits(heapBytes)),
                       place);
    }
}

runtime::CopyEnds ProgramMemory::checkCopy(const runtime::CheckCopy& copy, const SourceLine& place) {
    const ProgramAllocation* target = checkRange(copy.target, "The copy writes", place);
    const ProgramAllocation* source = checkRange(copy.source, "The copy reads", place);
    const bool saysFromDevice = copy.kind == cudaMemcpyDeviceToHost || copy.kind == cudaMemcpyDeviceToDevice;
    const bool saysToDevice = copy.kind == cudaMemcpyHostToDevice || copy.kind == cudaMemcpyDeviceToDevice;
    // A GPU's runtime finds out for itself that a pointer is the device's, whatever the call says.
    if ((saysFromDevice && isHostsOwn(source)) || (saysToDevice && isHostsOwn(target))) {
        const std::string advice =
            isHostsOwn(source) && isHostsOwn(target)
                ? "Pass the pointer that cudaMalloc gave, and not its address or the host's array."
                : fmt::format(
                      "The target is the first argument, and the source the second. As they stand, it needs {}.",
                      nameOfDirection(directionOf(isDevices(source), isDevices(target))));
        m_watch.failCall(FindingKind::BadCopy,
                         fmt::format("The copy goes from {} to {}, but says {}. {}", describeEnd(source),
                                     describeEnd(target), nameOfDirection(copy.kind), advice),
                         place);
    }
    if (copy.role != runtime::CopyRole::Trial) {
        checkHeap(copy.target.bytes, target == nullptr ? copy.targetHeapBytes : 0, "The copy writes", place);
        checkHeap(copy.source.bytes, source == nullptr ? copy.sourceHeapBytes : 0, "The copy reads", place);
    }
    const bool isFromDevice = isDevices(source) || kindOf(source) == runtime::MemoryKind::Managed;
    const bool isToDevice = isDevices(target) || kindOf(target) == runtime::MemoryKind::Managed;
    if (copy.role == runtime::CopyRole::Listed && (isFromDevice || isToDevice)) {
        const ProgramCopyKind kind =
            !isToDevice ? ProgramCopyKind::DeviceToHost
                        : (isFromDevice ? ProgramCopyKind::DeviceToDevice : ProgramCopyKind::HostToDevice);
        m_watch.addStep(ProgramCopy{kind, (isToDevice ? target : source)->name, place, copy.bytes});
    }
    if (m_memoryWatch != nullptr && copy.role != runtime::CopyRole::Trial)
        watchCopy(copy, isToDevice, isFromDevice, place);
    return {kindOf(target), kindOf(source)};
}

void ProgramMemory::watchCopy(const runtime::CheckCopy& copy, bool isToDevice, bool isFromDevice,
                              const SourceLine& place) {
    const bool isListed = copy.role == runtime::CopyRole::Listed;
    const auto wholeRange = [&](runtime::Range range, bool isOnDevice) {
        return DeviceRange{range.address, isOnDevice && range.bytes == copy.bytes ? range.bytes : 0};
    };
    const DeviceRange source = wholeRange(copy.source, isFromDevice);
    if (isToDevice)
        m_memoryWatch->noteWriter(copy.target.address, isListed ? "the copy" : "the library's call", place);
    else if (isListed && source.bytes > 0)
        m_memoryWatch->noteResult(source, place);
    if (isListed)
        m_memoryWatch->noteTransfer("copy", wholeRange(copy.target, isToDevice), source, place);
}

std::uint8_t* ProgramMemory::bytesInThisProcess(DeviceRange range) {
    const auto liesIn = [&](DeviceRange whole) {
        return whole.holds(range.address) && range.bytes <= whole.bytes - (range.address - whole.address);
    };
    if (liesIn({m_shared.range().address, runtime::stagingBytes}))
        return m_shared.bytesAt(range).data();
    const ProgramAllocation* memory = m_watch.allocations().holding(range.address);
    if (memory == nullptr || memory->freedAt || !liesIn(memory->range))
        throw CallFailure{};
    if (memory->kind == runtime::MemoryKind::Registered)
        return m_registeredCopies.at(memory->range.address).data() + (range.address - memory->range.address);
    return memory->kind == runtime::MemoryKind::Device ? nullptr : m_shared.bytesAt(range).data();
}

void ProgramMemory::moveRow(DeviceAddress target, DeviceAddress source, std::uint64_t bytes) {
    std::uint8_t* const to = bytesInThisProcess({target, bytes});
    const std::uint8_t* const from = bytesInThisProcess({source, bytes});
    if (to != nullptr && from != nullptr) {
        std::memmove(to, from, bytes);
        return;
    }
    Bytes between(to == nullptr && from == nullptr ? std::min(bytes, mostBytesAtOnce) : 0);
    for (std::uint64_t done = 0; done < bytes; done += mostBytesAtOnce) {
        const std::uint64_t count = std::min(bytes - done, mostBytesAtOnce);
        if (from == nullptr)
            m_device.read(source + done, {to != nullptr ? to + done : between.data(), count});
        if (to == nullptr)
            m_device.write(target + done, {from != nullptr ? from + done : between.data(), count});
    }
}

void ProgramMemory::move(const runtime::Move& rows) {
    if (rows.height > 1 && std::min(rows.target.pitch, rows.source.pitch) == 0)
        throw CallFailure{};
    for (std::uint64_t row = 0; row < rows.height; ++row)
        moveRow(rows.target.address + row * rows.target.pitch, rows.source.address + row * rows.source.pitch,
                rows.width);
}

runtime::MemoryKind ProgramMemory::fill(const runtime::Fill& fill, const SourceLine& place) {
    if (fill.width == 0 || fill.height == 0)
        return runtime::MemoryKind::Device;
    if (fill.target.pitch < fill.width)
        throw CallFailure{};
    const std::uint64_t span = (fill.height - 1) * fill.target.pitch + fill.width;
    const ProgramAllocation* memory = checkRange({fill.target.address, span}, "It sets", place);
    if (memory == nullptr)
        m_watch.failCall(FindingKind::BadCopy, "It sets the host's memory, which takes memset.", place);
    if (memory->kind == runtime::MemoryKind::Registered)
        m_watch.refuse("cudaMemset on registered memory", place);
    if (fill.role == runtime::CopyRole::Trial)
        return memory->kind;

    const bool isWhole = fill.target.pitch == fill.width;
    const std::uint64_t width = isWhole ? span : fill.width;
    const std::vector words((std::min(width, mostBytesAtOnce) + 3) / sizeof fill.pattern, fill.pattern);
    for (std::uint64_t row = 0; row < (isWhole ? 1 : fill.height); ++row) {
        for (std::uint64_t done = 0; done < width; done += mostBytesAtOnce) {
            const DeviceRange part{fill.target.address + row * fill.target.pitch + done,
                                   std::min(width - done, mostBytesAtOnce)};
            const ByteView bytes(reinterpret_cast<const std::uint8_t*>(words.data()), part.bytes);
            if (std::uint8_t* here = bytesInThisProcess(part))
                std::ranges::copy(bytes, here);
            else
                m_device.write(part.address, bytes);
        }
    }
    if (fill.role == runtime::CopyRole::Listed)
        m_watch.addStep(ProgramCopy{ProgramCopyKind::Fill, memory->name, place, fill.width * fill.height});
    if (m_memoryWatch != nullptr) {
        m_memoryWatch->noteWriter(fill.target.address, "the fill", place);
        m_memoryWatch->noteTransfer("fill", {fill.target.address, isWhole ? span : 0}, {}, place);
    }
    return memory->kind;
}

} // namespace kp

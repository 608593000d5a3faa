#include "core/toolkit/precompiled_heap.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <mutex>
#include <utility>

namespace kp {
namespace {

constexpr int readWrite = PROT_READ | PROT_WRITE;
constexpr int inPlace = MAP_PRIVATE | MAP_FIXED;
constexpr std::size_t smallestHeapBytes = 64U << 20U;

/// Anonymous memory that NVRTC reserved, and in which nothing else has been mapped since.
struct Heap {
    char* start = nullptr;
    std::size_t bytes = 0;
    std::size_t filledBytes = 0; ///< From the start.

    bool overlaps(const char* address, std::size_t count) const {
        return std::less<>()(address, start + bytes) && std::less<>()(start, address + count);
    }

    bool copy(char* address, std::size_t count, int file, off_t offset) {
        const bool isInside = overlaps(address, 1) && count <= bytes - static_cast<std::size_t>(address - start);
        if (!isInside || count % static_cast<std::size_t>(::getpagesize()) != 0 ||
            ::pread(file, address, count, offset) != static_cast<ssize_t>(count))
            return false;
        filledBytes = std::max(filledBytes, static_cast<std::size_t>(address - start) + count);
        return true;
    }

    bool clear() {
        const std::size_t kept = std::exchange(filledBytes, 0);
        std::memset(start, 0, kept);
        return ::madvise(start + kept, bytes - kept, MADV_DONTNEED) == 0;
    }
};

std::mutex heapMutex;
Heap heap;

void* map(void* place, std::size_t count, int protection, int flags, int file, off_t offset) noexcept {
    const std::scoped_lock lock(heapMutex);
    auto* address = static_cast<char*>(place);
    if (protection == readWrite && flags == inPlace && heap.copy(address, count, file, offset))
        return place;
    const bool isHeap =
        protection == readWrite && (flags | MAP_FIXED) == (inPlace | MAP_ANONYMOUS) && count >= smallestHeapBytes;
    if (isHeap && (flags & MAP_FIXED) != 0 && address == heap.start && count == heap.bytes && heap.clear())
        return place;
    void* mapped = ::mmap(place, count, protection, flags, file, offset);
    if (isHeap && mapped != MAP_FAILED)
        heap = {static_cast<char*>(mapped), count};
    else if (heap.overlaps(address, count))
        heap = {};
    return mapped;
}

int unmap(void* place, std::size_t count) noexcept {
    const std::scoped_lock lock(heapMutex);
    if (heap.overlaps(static_cast<char*>(place), count))
        heap = {};
    return ::munmap(place, count);
}

} // namespace

bool keepPrecompiledHeapIn(const NvrtcApi& api) {
    constexpr CudaVersion tested{13, 0};
    return api.version == tested && api.library.redirectImport("munmap", reinterpret_cast<void*>(&unmap)) &&
           api.library.redirectImport("mmap", reinterpret_cast<void*>(&map));
}

} // namespace kp

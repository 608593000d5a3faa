// Notes the size of what the host allocates, so that a copy past its end can be seen. The table has one place for each
// address, and a newer allocation takes it, so it may forget but is never wrong.

#include "resources/runtime/stand_in/memory.h"

#include <atomic>

namespace kp::runtime {
namespace {

constexpr unsigned heapAlignmentBits = 4;
constexpr unsigned heapIndexBits = 16;
constexpr unsigned heapSizeBits = 36;

/// Each has the rest of the address above the size.
std::array<std::atomic<std::uint64_t>, 1U << heapIndexBits> heapEntries;

__attribute__((always_inline)) inline std::uint64_t heapTagOf(const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer) >> (heapAlignmentBits + heapIndexBits);
}

/// Large allocations all start at the same place in a page, so the tag is mixed in.
std::atomic<std::uint64_t>& heapEntryOf(const void* pointer) {
    return heapEntries[((addressOf(pointer) >> heapAlignmentBits) ^ heapTagOf(pointer)) % heapEntries.size()];
}

[[maybe_unused]] void* noteHeap(void* pointer, std::size_t bytes) {
    const bool fits = bytes >> heapSizeBits == 0;
    heapEntryOf(pointer).store(fits ? heapTagOf(pointer) << heapSizeBits | bytes : 0, std::memory_order_relaxed);
    return pointer;
}

[[maybe_unused]] void forgetHeap(void* pointer) {
    if (heapBytesAt(pointer) != 0)
        heapEntryOf(pointer).store(0, std::memory_order_relaxed);
}

} // namespace

std::size_t heapBytesAt(const void* pointer) {
    const std::uint64_t entry = heapEntryOf(pointer).load(std::memory_order_relaxed);
    const bool isSame =
        entry >> heapSizeBits == heapTagOf(pointer) && addressOf(pointer) % (1U << heapAlignmentBits) == 0;
    return isSame ? entry % (1ULL << heapSizeBits) : 0;
}

#ifndef KERNELPAD_HAS_SANITIZER // Which has an allocator of its own.
// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): these are the C library's names.
extern "C" {

void* __libc_malloc(std::size_t bytes);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_realloc(void* pointer, std::size_t bytes);
void __libc_free(void* pointer);

__attribute__((weak)) void* malloc(std::size_t bytes) noexcept {
    return noteHeap(__libc_malloc(bytes), bytes);
}

__attribute__((weak)) void* calloc(std::size_t count, std::size_t size) noexcept {
    return noteHeap(__libc_calloc(count, size), count * size);
}

__attribute__((weak)) void* realloc(void* pointer, std::size_t bytes) noexcept {
    forgetHeap(pointer);
    return noteHeap(__libc_realloc(pointer, bytes), bytes);
}

__attribute__((weak)) void free(void* pointer) noexcept {
    forgetHeap(pointer);
    __libc_free(pointer);
}

} // extern "C"
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
#endif

} // namespace kp::runtime

#pragma once

#include "resources/runtime/stand_in/streams.h"

namespace kp::runtime {

/// Reserves the addresses of the shared file, and maps it there.
Answer startServer();
char* stagingMemory();
bool isSharedMemory(std::uint64_t address);
/// For the pages round a range of shared memory. `protection` is as for mprotect().
void setAccess(Range range, int protection);

void* allocate(MemoryKind kind, std::size_t bytes, std::string_view name = {});
void release(MemoryKind kind, void* pointer);

/// Kernels work on the server's copy of registered memory. These pass on what a launch can reach, and take it back.
void sendRegisteredMemory(std::string_view parameters);
void fetchRegisteredMemory();

/// Memory that a graph's node allocates. It keeps its address for as long as any graph has that node.
Work allocationWork(std::size_t bytes, void*& pointer);
Work freeingWork(void* pointer);
/// Before a graph's launch that may free what the last one left.
inline thread_local bool freesOnLaunch = false;

/// What malloc gave at exactly this address; 0 where that is not known.
std::size_t heapBytesAt(const void* pointer);

struct CopyEnd {
    const void* address = nullptr;
    std::size_t pitch = 0;
    std::size_t slicePitch = 0;
};

struct Copy {
    CopyEnd target;
    CopyEnd source;
    cudaExtent extent{}; ///< The width is in bytes.
    cudaMemcpyKind kind = cudaMemcpyDefault;
};

inline Copy linearCopy(void* target, const void* source, std::size_t bytes, cudaMemcpyKind kind = cudaMemcpyDefault) {
    return {{target, bytes}, {source, bytes}, {bytes, 1, 1}, kind};
}

/// Checks the copy, and does it.
CopyEnds copyNow(const Copy& copy, CopyRole role);
/// Without looking at what the server knows of the addresses.
void transfer(const Copy& copy, CopyEnds ends);
Work copyWork(const Copy& copy);
Work fillWork(const cudaMemsetParams& fill);
void copyAndWait(const Copy& copy);
void copyOn(cudaStream_t stream, const Copy& copy);

/// In arrays.cpp.
Copy copyOf(const cudaMemcpy3DParms& parameters);
/// In modules.cpp. A place in a __device__, __constant__ or __managed__ variable.
char* placeInSymbol(const void* symbol, std::size_t offset);

} // namespace kp::runtime

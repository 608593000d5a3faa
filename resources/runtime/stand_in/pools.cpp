// Stream-ordered memory: pools, and what graphs allocate.

#include "resources/runtime/stand_in/memory.h"

#include <algorithm>

namespace kp::runtime {
namespace {

/// A GPU reserves memory for pools and graphs in pieces of this size.
constexpr std::uint64_t reservedGranule = 32U << 20U;

struct Usage {
    std::uint64_t used = 0;
    std::uint64_t mostUsed = 0;
    std::uint64_t reserved = 0;
    std::uint64_t mostReserved = 0;

    void trimTo(std::uint64_t bytes) {
        const std::uint64_t kept = std::max(used, std::min(bytes, reserved));
        reserved = (kept + reservedGranule - 1) / reservedGranule * reservedGranule;
    }

    void add(std::uint64_t bytes) {
        used += bytes;
        trimTo(reserved);
        mostUsed = std::max(mostUsed, used);
        mostReserved = std::max(mostReserved, reserved);
    }
};

struct Pool {
    Usage usage;
    std::uint64_t releaseThreshold = 0;
    std::map<cudaMemPoolAttr, int> reusePolicies;
};

class GraphMemory {
public:
    explicit GraphMemory(std::size_t size) : pointer(allocate(MemoryKind::Device, size)), bytes(size) {}
    GraphMemory(const GraphMemory&) = delete;
    GraphMemory& operator=(const GraphMemory&) = delete;
    ~GraphMemory() { tell(Free{MemoryKind::Device, addressOf(pointer)}); }

    void* const pointer;
    const std::size_t bytes;
};

struct Pools {
    Handles<cudaMemPool_t, Pool> handles;
    cudaMemPool_t standard = handles.add(std::make_shared<Pool>());
    cudaMemPool_t current = standard;
    std::map<void*, std::pair<std::shared_ptr<Pool>, std::size_t>> allocations;
    Usage graphUsage;
    std::map<void*, std::shared_ptr<GraphMemory>> graphMemory; ///< Whose node has run, and that is not yet freed.
};

Pool& poolOf(cudaMemPool_t handle) {
    return *only<Pools>().handles.at(handle, cudaErrorInvalidValue);
}

void freeNow(void* pointer) {
    Pools& pools = only<Pools>();
    if (const auto ofGraph = pools.graphMemory.find(pointer); ofGraph != pools.graphMemory.end()) {
        pools.graphUsage.used -= ofGraph->second->bytes;
        pools.graphMemory.erase(ofGraph);
        return;
    }
    release(MemoryKind::Device, pointer);
    if (const auto ofPool = pools.allocations.find(pointer); ofPool != pools.allocations.end()) {
        Pool& pool = *ofPool->second.first;
        pool.usage.used -= ofPool->second.second;
        pool.usage.trimTo(pool.releaseThreshold);
        pools.allocations.erase(ofPool);
    }
}

void allocateFrom(cudaMemPool_t pool, std::size_t bytes, Stream& stream, void*& pointer) {
    if (stream.capture)
        return enqueue(stream, allocationWork(bytes, pointer));
    Usage& usage = poolOf(pool).usage;
    pointer = allocate(MemoryKind::Device, bytes);
    usage.add(bytes);
    only<Pools>().allocations[pointer] = {only<Pools>().handles.at(pool), bytes};
}

std::uint64_t* sizeAttribute(Pool& pool, cudaMemPoolAttr attribute) {
    const std::map<cudaMemPoolAttr, std::uint64_t*> sizes{{cudaMemPoolAttrReleaseThreshold, &pool.releaseThreshold},
                                                          {cudaMemPoolAttrReservedMemCurrent, &pool.usage.reserved},
                                                          {cudaMemPoolAttrReservedMemHigh, &pool.usage.mostReserved},
                                                          {cudaMemPoolAttrUsedMemCurrent, &pool.usage.used},
                                                          {cudaMemPoolAttrUsedMemHigh, &pool.usage.mostUsed}};
    return sizes.count(attribute) > 0 ? sizes.at(attribute) : nullptr;
}

} // namespace

Work allocationWork(std::size_t bytes, void*& pointer) {
    require(bytes > 0);
    const auto memory = std::make_shared<GraphMemory>(bytes);
    pointer = memory->pointer;
    return {cudaGraphNodeTypeMemAlloc, [memory](const Work& /*work*/, Stream& /*stream*/) {
                const bool isNew = only<Pools>().graphMemory.emplace(memory->pointer, memory).second;
                require(isNew || freesOnLaunch, cudaErrorInvalidValue,
                        "What the graph's last launch allocated has not been freed.");
                only<Pools>().graphUsage.add(isNew ? memory->bytes : 0);
            }};
}

Work freeingWork(void* pointer) {
    return {cudaGraphNodeTypeMemFree, [pointer](const Work& /*work*/, Stream& /*stream*/) { freeNow(pointer); }};
}

extern "C" {

cudaError_t cudaFree(void* pointer) {
    return apiCall(__func__, [&] {
        if (pointer == nullptr)
            return;
        forbidDuringCapture();
        releaseAll();
        flushPrinted();
        throwAnyFault();
        freeNow(pointer);
    });
}

cudaError_t cudaMallocAsync(void** pointer, std::size_t bytes, cudaStream_t stream) {
    return apiCall(__func__, [&] { allocateFrom(only<Pools>().current, bytes, streamOf(stream), given(pointer)); });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, std::size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
    return apiCall(__func__, [&] { allocateFrom(pool, bytes, streamOf(stream), given(pointer)); });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
    return apiCall(__func__, [&] { enqueue(streamOf(stream), freeingWork(pointer)); });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
    return apiCall(__func__, [&] {
        requireDevice(device);
        given(pool) = only<Pools>().standard;
    });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
    return apiCall(__func__, [&] {
        requireDevice(device);
        given(pool) = only<Pools>().current;
    });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
    return apiCall(__func__, [&] {
        requireDevice(device);
        poolOf(pool);
        only<Pools>().current = pool;
    });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
    return apiCall(__func__, [&] {
        if (given(properties).location.type != cudaMemLocationTypeDevice || properties->maxSize != 0)
            refuse("a memory pool on the host, or of a limited size");
        require(properties->location.id == 0);
        given(pool) = only<Pools>().handles.add(std::make_shared<Pool>());
    });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
    return apiCall(__func__, [&] {
        Pools& pools = only<Pools>();
        require(pool != pools.standard);
        pools.handles.remove(pool, cudaErrorInvalidValue);
        pools.current = pools.current == pool ? pools.standard : pools.current;
    });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, std::size_t bytes) {
    return apiCall(__func__, [&] { poolOf(pool).usage.trimTo(bytes); });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
    return apiCall(__func__, [&] {
        require(attribute != cudaMemPoolAttrReservedMemCurrent && attribute != cudaMemPoolAttrUsedMemCurrent);
        if (std::uint64_t* size = sizeAttribute(poolOf(pool), attribute))
            *size = given(static_cast<std::uint64_t*>(value));
        else
            poolOf(pool).reusePolicies[attribute] = given(static_cast<int*>(value));
    });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
    return apiCall(__func__, [&] {
        if (const std::uint64_t* size = sizeAttribute(poolOf(pool), attribute))
            given(static_cast<std::uint64_t*>(value)) = *size;
        else
            given(static_cast<int*>(value)) = poolOf(pool).reusePolicies.emplace(attribute, 1).first->second;
    });
}

cudaError_t cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute, void* value) {
    return apiCall(__func__, [&] {
        requireDevice(device);
        require(attribute <= cudaGraphMemAttrReservedMemHigh);
        const Usage& usage = only<Pools>().graphUsage;
        // A graph keeps what was reserved for it, so all of that counts as used.
        const bool isPresent =
            attribute == cudaGraphMemAttrUsedMemCurrent || attribute == cudaGraphMemAttrReservedMemCurrent;
        given(static_cast<std::uint64_t*>(value)) = isPresent ? usage.reserved : usage.mostReserved;
    });
}

cudaError_t cudaDeviceGraphMemTrim(int device) {
    return apiCall(__func__, [&] {
        requireDevice(device);
        only<Pools>().graphUsage.trimTo(0);
    });
}

} // extern "C"

} // namespace kp::runtime

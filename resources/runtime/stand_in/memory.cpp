// Device, pinned, managed and registered memory.

#include "resources/runtime/stand_in/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

namespace kp::runtime {
namespace {

constexpr std::size_t pitchAlignment = 512;

std::uint64_t sharedStart = 0;

struct Registration {
    std::size_t bytes;
    bool isReached; ///< A kernel has been given its address.
};

struct HostMemory {
    std::map<std::uint64_t, Registration> registered;
    std::map<std::uint64_t, std::pair<std::size_t, unsigned>> pinned; ///< The bytes and the flags.
    std::map<std::uint64_t, std::size_t> managed;                     ///< Without the variables, which outlast a reset.
};

Registration* registrationAt(std::uint64_t address) {
    auto& registered = only<HostMemory>().registered;
    const auto after = registered.upper_bound(address);
    if (after == registered.begin())
        return nullptr;
    auto& [start, registration] = *std::prev(after);
    return address - start < registration.bytes ? &registration : nullptr;
}

MemoryKind kindAt(const void* pointer) {
    return static_cast<MemoryKind>(ask(DescribePointer{addressOf(pointer)}).value);
}

void passRegistered(CopyEnds ends) {
    for (const auto& [start, registration] : only<HostMemory>().registered) {
        if (registration.isReached)
            transfer(linearCopy(pointerTo(start), pointerTo(start), registration.bytes), ends);
    }
}

void* allocatePinned(std::size_t bytes, unsigned flags) {
    require(flags <= (cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined));
    forbidDuringCapture();
    void* const pointer = allocate(MemoryKind::Pinned, bytes);
    only<HostMemory>().pinned[addressOf(pointer)] = {bytes, flags | cudaHostAllocMapped};
    return pointer;
}

std::size_t pitchOf(std::size_t width) {
    return (width + pitchAlignment - 1) / pitchAlignment * pitchAlignment;
}

void requireManaged(const void* pointer, std::size_t bytes) {
    require(bytes > 0 && kindAt(pointer) == MemoryKind::Managed &&
                kindAt(static_cast<const char*>(pointer) + bytes - 1) == MemoryKind::Managed,
            cudaErrorInvalidValue, "The range is not within one allocation of managed memory.");
}

#if CUDART_VERSION >= 13000
using MemoryPlace = cudaMemLocation;

void requirePlace(MemoryPlace place) {
    if (place.type == cudaMemLocationTypeDevice)
        requireDevice(place.id);
}
#else
using MemoryPlace = int;

void requirePlace(MemoryPlace place) {
    requireDevice(place == cudaCpuDeviceId ? 0 : place);
}
#endif

} // namespace

Answer startServer() {
    // Far from where a remote GPU has its memory.
    char* const wanted = pointerTo(0x2000'0000'0000);
    void* const start = mmap(wanted, sharedMemoryBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
        refuse("a limit on its address space, as 'ulimit -v' sets");
    Answer answer = tell(Start{addressOf(start)});
    if (mmap(start, sharedMemoryBytes, PROT_NONE, MAP_SHARED | MAP_FIXED | MAP_NORESERVE, answer.descriptor, 0) !=
        start)
        refuse("a system on which it cannot share memory with Kernelpad");
    close(answer.descriptor);
    madvise(start, sharedMemoryBytes, MADV_DONTDUMP);
    sharedStart = addressOf(start);
    setAccess({sharedStart, stagingBytes}, PROT_READ | PROT_WRITE);
    return answer;
}

char* stagingMemory() {
    return pointerTo(sharedStart);
}

bool isSharedMemory(std::uint64_t address) {
    return sharedStart != 0 && address - sharedStart < sharedMemoryBytes;
}

void setAccess(Range range, int protection) {
    const std::uint64_t start = range.address - range.address % static_cast<std::uint64_t>(getpagesize());
    if (mprotect(pointerTo(start), range.address + range.bytes - start, protection) != 0)
        refuse("more pieces of pinned and managed memory than the system's vm.max_map_count allows");
}

void* allocate(MemoryKind kind, std::size_t bytes, std::string_view name) {
    if (bytes == 0)
        return nullptr;
    const std::uint64_t address = ask(Allocate{kind, {0, bytes}}, name).value;
    if (kind != MemoryKind::Device)
        setAccess({address, bytes}, PROT_READ | PROT_WRITE);
    return pointerTo(address);
}

void release(MemoryKind kind, void* pointer) {
    if (pointer == nullptr)
        return;
    if (const std::uint64_t bytes = ask(Free{kind, addressOf(pointer)}).value; bytes > 0) {
        releaseAll();
        setAccess({addressOf(pointer), bytes}, PROT_NONE);
        only<HostMemory>().pinned.erase(addressOf(pointer));
        only<HostMemory>().managed.erase(addressOf(pointer));
    }
}

void sendRegisteredMemory(std::string_view parameters) {
    for (std::size_t at = 0; at + sizeof(std::uint64_t) <= parameters.size() && !only<HostMemory>().registered.empty();
         ++at) {
        std::uint64_t word = 0;
        std::memcpy(&word, &parameters[at], sizeof word);
        if (Registration* registration = registrationAt(word))
            registration->isReached = deviceFacts().reachesHostMemory != 0;
    }
    passRegistered({MemoryKind::Device, MemoryKind::Pageable});
}

void fetchRegisteredMemory() {
    passRegistered({MemoryKind::Pageable, MemoryKind::Device});
}

void resetMemory() {
    releaseAll();
    for (const auto& [address, pinned] : only<HostMemory>().pinned)
        setAccess({address, pinned.first}, PROT_NONE);
    for (const auto& [address, bytes] : only<HostMemory>().managed)
        setAccess({address, bytes}, PROT_NONE);
    only<HostMemory>() = {};
}

extern "C" {

cudaError_t cudaMalloc(void** pointer, std::size_t bytes) {
    return apiCall(__func__, [&] {
        forbidDuringCapture();
        given(pointer) = nullptr;
        *pointer = allocate(MemoryKind::Device, bytes);
    });
}

cudaError_t cudaMallocPitch(void** pointer, std::size_t* pitch, std::size_t width, std::size_t height) {
    return apiCall(__func__, [&] {
        forbidDuringCapture();
        given(pointer) = allocate(MemoryKind::Device, pitchOf(width) * height);
        given(pitch) = height > 0 ? pitchOf(width) : 0;
    });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pointer, cudaExtent extent) {
    return apiCall(__func__, [&] {
        forbidDuringCapture();
        const std::size_t pitch = pitchOf(extent.width);
        given(pointer) = {allocate(MemoryKind::Device, pitch * extent.height * extent.depth), pitch, extent.width,
                          extent.height};
    });
}

cudaError_t cudaMallocManaged(void** pointer, std::size_t bytes, unsigned flags) {
    return apiCall(__func__, [&] {
        require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
        forbidDuringCapture();
        given(pointer) = allocate(MemoryKind::Managed, bytes);
        only<HostMemory>().managed[addressOf(*pointer)] = bytes;
    });
}

cudaError_t cudaMallocHost(void** pointer, std::size_t bytes) {
    return apiCall(__func__, [&] { given(pointer) = allocatePinned(bytes, cudaHostAllocDefault); });
}

cudaError_t cudaHostAlloc(void** pointer, std::size_t bytes, unsigned flags) {
    return apiCall(__func__, [&] { given(pointer) = allocatePinned(bytes, flags); });
}

cudaError_t cudaFreeHost(void* pointer) {
    return apiCall(__func__, [&] {
        forbidDuringCapture();
        releaseAll();
        flushPrinted();
        throwAnyFault();
        release(MemoryKind::Pinned, pointer);
    });
}

cudaError_t cudaHostRegister(void* pointer, std::size_t bytes, unsigned /*flags*/) {
    return apiCall(__func__, [&] {
        require(pointer != nullptr && bytes > 0 && !isSharedMemory(addressOf(pointer)));
        ask(Allocate{MemoryKind::Registered, {addressOf(pointer), bytes}});
        only<HostMemory>().registered[addressOf(pointer)] = {bytes, false};
    });
}

cudaError_t cudaHostUnregister(void* pointer) {
    return apiCall(__func__, [&] {
        require(only<HostMemory>().registered.erase(addressOf(pointer)) > 0, cudaErrorHostMemoryNotRegistered);
        release(MemoryKind::Registered, pointer);
    });
}

cudaError_t cudaHostGetDevicePointer(void** device, void* host, unsigned flags) {
    return apiCall(__func__, [&] {
        const MemoryKind kind = kindAt(host);
        require(flags == 0 && (kind == MemoryKind::Pinned || kind == MemoryKind::Registered), cudaErrorInvalidValue,
                "The memory is not from cudaHostAlloc, and has not been registered.");
        if (deviceFacts().reachesHostMemory == 0)
            refuse("mapped host memory");
        if (Registration* registration = registrationAt(addressOf(host)))
            registration->isReached = true;
        given(device) = host;
    });
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* host) {
    return apiCall(__func__, [&] {
        require(kindAt(host) == MemoryKind::Pinned);
        given(flags) = std::prev(only<HostMemory>().pinned.upper_bound(addressOf(host)))->second.second;
    });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
    return apiCall(__func__, [&] {
        const MemoryKind kind = kindAt(pointer);
        void* const address = const_cast<void*>(pointer);
        if (kind == MemoryKind::Pageable)
            given(attributes) = {cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr, address};
        else if (kind == MemoryKind::Device)
            given(attributes) = {cudaMemoryTypeDevice, 0, address, nullptr};
        else
            given(attributes) = {kind == MemoryKind::Managed ? cudaMemoryTypeManaged : cudaMemoryTypeHost, 0, address,
                                 address};
    });
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
    return apiCall(__func__, [&] {
        if (free != nullptr)
            *free = ask(CountFreeBytes{}).value;
        if (total != nullptr)
            *total = deviceFacts().memoryBytes;
    });
}

// Where managed memory lies changes no result, so these three only check their arguments.

#if CUDART_VERSION >= 13000
cudaError_t cudaMemPrefetchAsync(const void* pointer, std::size_t bytes, MemoryPlace place, unsigned /*flags*/,
                                 cudaStream_t stream) {
#else
cudaError_t cudaMemPrefetchAsync(const void* pointer, std::size_t bytes, MemoryPlace place, cudaStream_t stream) {
#endif
    return apiCall(__func__, [&] {
        streamOf(stream);
        requirePlace(place);
        requireManaged(pointer, bytes);
    });
}

cudaError_t cudaMemAdvise(const void* pointer, std::size_t bytes, cudaMemoryAdvise advice, MemoryPlace place) {
    return apiCall(__func__, [&] {
        if (advice != cudaMemAdviseSetReadMostly && advice != cudaMemAdviseUnsetReadMostly &&
            advice != cudaMemAdviseUnsetPreferredLocation)
            requirePlace(place);
        requireManaged(pointer, bytes);
    });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, std::size_t bytes, unsigned /*flags*/) {
    return apiCall(__func__, [&] {
        streamOf(stream);
        requireManaged(pointer, std::max<std::size_t>(bytes, 1));
    });
}

} // extern "C"

} // namespace kp::runtime

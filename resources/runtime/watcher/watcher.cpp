// Watches a program on NVIDIA's runtime through CUPTI, and tells the server of its launches, copies and failed calls.

#include "resources/runtime/common/connection.h"

#include <cupti.h>
#include <dlfcn.h>

#include <cstdlib>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

namespace kp::runtime {
namespace {

constexpr std::size_t recordBufferBytes = 1U << 20U;

void* cupti = nullptr;
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define KP_CUPTI(function) reinterpret_cast<decltype(&function)>(dlsym(cupti, #function))

/// Of the calls that have queued work, by their correlation numbers. A graph's launch has many records.
struct Queuers {
    std::mutex mutex;
    std::map<std::uint32_t, Callers> callers;
};

Queuers& queuers() {
    static auto* const only = new Queuers;
    return *only;
}

/// Taken at <<<...>>>, since the stub that follows has the line of the kernel and not of its launch.
thread_local std::optional<Callers> configuredLaunch;
thread_local bool hasUnreadFailure = false;

void tellStep(std::uint32_t correlation, const NoteStep& step, const char* kernel = nullptr) {
    Callers callers{};
    {
        const std::lock_guard lock(queuers().mutex);
        if (const auto known = queuers().callers.find(correlation); known != queuers().callers.end())
            callers = known->second;
    }
    const Attribution attribution(callers);
    tell(step, kernel != nullptr ? kernel : "");
}

void tellRecord(const CUpti_Activity& record) {
    if (record.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
        const auto& kernel = reinterpret_cast<const CUpti_ActivityKernel9&>(record);
        const auto shape = [](int x, int y, int z) {
            return Shape{static_cast<std::uint32_t>(x), static_cast<std::uint32_t>(y), static_cast<std::uint32_t>(z)};
        };
        tellStep(kernel.correlationId,
                 {kernel.start, kernel.end, static_cast<std::uint64_t>(kernel.dynamicSharedMemory),
                  shape(kernel.gridX, kernel.gridY, kernel.gridZ), shape(kernel.blockX, kernel.blockY, kernel.blockZ),
                  StepKind::Launch},
                 kernel.name);
    } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMSET) {
        const auto& fill = reinterpret_cast<const CUpti_ActivityMemset4&>(record);
        tellStep(fill.correlationId, {fill.start, fill.end, fill.bytes, {}, {}, StepKind::Fill});
    } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
        const auto& copy = reinterpret_cast<const CUpti_ActivityMemcpy5&>(record);
        const bool isUp =
            copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD || copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOA;
        const bool isDown =
            copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH || copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_ATOH;
        const StepKind kind = isUp     ? StepKind::HostToDevice
                              : isDown ? StepKind::DeviceToHost
                                       : StepKind::DeviceToDevice;
        if (copy.copyKind != CUPTI_ACTIVITY_MEMCPY_KIND_HTOH)
            tellStep(copy.correlationId, {copy.start, copy.end, copy.bytes, {}, {}, kind});
    }
}

void giveBuffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* mostRecords) {
    *buffer = new std::uint8_t[recordBufferBytes]();
    *bytes = recordBufferBytes;
    *mostRecords = 0;
}

void takeBuffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer, std::size_t /*bytes*/,
                std::size_t filled) {
    const auto next = KP_CUPTI(cuptiActivityGetNextRecord);
    for (CUpti_Activity* record = nullptr; next(buffer, filled, &record) == CUPTI_SUCCESS;)
        tellRecord(*record);
    delete[] buffer;
}

void flushRecords() {
    KP_CUPTI(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
}

bool has(std::string_view name, std::string_view part) {
    return name.find(part) != std::string_view::npos;
}

void noteQueuer(const CUpti_CallbackData& call) {
    constexpr std::size_t mostKept = 200'000;
    const std::string_view name = call.functionName;
    if (!has(name, "Launch") && !has(name, "Memcpy") && !has(name, "Memset"))
        return;
    const Callers callers = configuredLaunch && has(name, "Launch") ? *configuredLaunch : currentCallers();
    const std::lock_guard lock(queuers().mutex);
    if (queuers().callers.size() < mostKept)
        queuers().callers.emplace(call.correlationId, callers);
}

void noteResult(CUpti_CallbackId id, const CUpti_CallbackData& call) {
    const std::string_view name = call.functionName;
    // These give texts and formats, not errors.
    if (has(name, "cudaGetError") || has(name, "cudaCreateChannelDesc"))
        return;
    const std::optional<Callers> launch =
        has(name, "Launch") ? std::exchange(configuredLaunch, std::nullopt) : std::nullopt;
    const cudaError_t error = *static_cast<const cudaError_t*>(call.functionReturnValue);
    if (has(name, "LastError")) {
        if (std::exchange(hasUnreadFailure, false))
            tell(NoteErrorRead{});
    } else if (error != cudaSuccess && error != cudaErrorNotReady) {
        const Callers callers = launch ? *launch : currentCallers();
        const Attribution attribution(callers);
        hasUnreadFailure = true;
        tell(NoteFailure{error, launch ? 1U : 0U}, std::string(name) + '\n' + cudaGetErrorName(error) + "\n\n");
    } else if (id == CUPTI_RUNTIME_TRACE_CBID_cudaMalloc_v3020) {
        const auto& parameters = *static_cast<const cudaMalloc_v3020_params*>(call.functionParams);
        tell(NoteAllocation{{addressOf(*parameters.devPtr), parameters.size}});
    } else if (id == CUPTI_RUNTIME_TRACE_CBID_cudaFree_v3020) {
        tell(NoteAllocation{{addressOf(static_cast<const cudaFree_v3020_params*>(call.functionParams)->devPtr), 0}});
    }
}

void onCall(void* /*data*/, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* information) {
    const auto& call = *static_cast<const CUpti_CallbackData*>(information);
    const bool isRuntime = domain == CUPTI_CB_DOMAIN_RUNTIME_API;
    if (call.callbackSite == CUPTI_API_EXIT) {
        if (isRuntime)
            noteResult(id, call);
        else if (id == CUPTI_DRIVER_TRACE_CBID_cuTensorMapEncodeTiled &&
                 *static_cast<const CUresult*>(call.functionReturnValue) == CUDA_ERROR_INVALID_VALUE)
            tell(NoteBadTensorMap{
                describeTensorMap(*static_cast<const cuTensorMapEncodeTiled_params*>(call.functionParams))});
        return;
    }
    // Registered now, it runs before the runtime's own handler takes the context down.
    static const int registered = std::atexit(flushRecords);
    static_cast<void>(registered);
    noteQueuer(call);
    if (isRuntime && id == CUPTI_RUNTIME_TRACE_CBID_cudaDeviceReset_v3020)
        flushRecords();
}

__attribute__((constructor(102))) void startWatching() {
    const char* const library = std::getenv("KERNELPAD_CUPTI");
    cupti = library != nullptr ? dlopen(library, RTLD_NOW) : nullptr;
    CUpti_SubscriberHandle subscriber = nullptr;
    bool works = cupti != nullptr && KP_CUPTI(cuptiSubscribe)(&subscriber, onCall, nullptr) == CUPTI_SUCCESS &&
                 KP_CUPTI(cuptiActivityRegisterCallbacks)(giveBuffer, takeBuffer) == CUPTI_SUCCESS;
    for (const auto domain : {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_CB_DOMAIN_DRIVER_API})
        works = works && KP_CUPTI(cuptiEnableDomain)(1, subscriber, domain) == CUPTI_SUCCESS;
    for (const auto kind :
         {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMSET})
        works = works && KP_CUPTI(cuptiActivityEnable)(kind) == CUPTI_SUCCESS;
    if (works)
        tell(NoteWatching{});
}

} // namespace

bool resolveFault(std::uint64_t /*address*/, mcontext_t& /*machine*/) {
    return false;
}

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): the linker's --wrap makes these names.
extern "C" unsigned __real___cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t sharedBytes,
                                                       cudaStream_t stream);

extern "C" unsigned __wrap___cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t sharedBytes,
                                                       cudaStream_t stream) {
    const unsigned result = __real___cudaPushCallConfiguration(grid, block, sharedBytes, stream);
    configuredLaunch = currentCallers();
    return result;
}
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)

} // namespace kp::runtime

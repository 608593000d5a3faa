#include "resources/runtime/stand_in/api_call.h"
#include "resources/runtime/stand_in/timeline.h"

#include <unistd.h>

#include <cstdio>
#include <mutex>
#include <utility>

namespace kp::runtime {
namespace {

struct ErrorText {
    cudaError_t error;
    const char* name;
    const char* description;
};

// In the words that programs print on a GPU.
#define KP_ERROR(error, description)                                                                                   \
    ErrorText {                                                                                                        \
        error, #error, description                                                                                     \
    }
constexpr std::array errorTexts{
    KP_ERROR(cudaSuccess, "no error"),
    KP_ERROR(cudaErrorInvalidValue, "invalid argument"),
    KP_ERROR(cudaErrorMemoryAllocation, "out of memory"),
    KP_ERROR(cudaErrorInitializationError, "initialization error"),
    KP_ERROR(cudaErrorInvalidConfiguration, "invalid configuration argument"),
    KP_ERROR(cudaErrorInvalidPitchValue, "invalid pitch argument"),
    KP_ERROR(cudaErrorInvalidSymbol, "invalid device symbol"),
    KP_ERROR(cudaErrorInvalidDevicePointer, "invalid device pointer"),
    KP_ERROR(cudaErrorInvalidChannelDescriptor, "invalid channel descriptor"),
    KP_ERROR(cudaErrorInvalidMemcpyDirection, "invalid copy direction for memcpy"),
    KP_ERROR(cudaErrorInvalidFilterSetting, "linear filtering not supported for non-float type"),
    KP_ERROR(cudaErrorInvalidNormSetting, "read as normalized float not supported for data type"),
    KP_ERROR(cudaErrorInsufficientDriver, "CUDA driver version is insufficient for CUDA runtime version"),
    KP_ERROR(cudaErrorMissingConfiguration, "__global__ function call is not configured"),
    KP_ERROR(cudaErrorInvalidDeviceFunction, "invalid device function"),
    KP_ERROR(cudaErrorNoDevice, "no CUDA-capable device is detected"),
    KP_ERROR(cudaErrorInvalidDevice, "invalid device ordinal"),
    KP_ERROR(cudaErrorNoKernelImageForDevice, "no kernel image is available for execution on the device"),
    KP_ERROR(cudaErrorUnsupportedLimit, "limit is not supported on this architecture"),
    KP_ERROR(cudaErrorInvalidResourceHandle, "invalid resource handle"),
    KP_ERROR(cudaErrorIllegalState, "the operation cannot be performed in the present state"),
    KP_ERROR(cudaErrorNotReady, "device not ready"),
    KP_ERROR(cudaErrorIllegalAddress, "an illegal memory access was encountered"),
    KP_ERROR(cudaErrorLaunchOutOfResources, "too many resources requested for launch"),
    KP_ERROR(cudaErrorHostMemoryAlreadyRegistered, "part or all of the requested memory range is already mapped"),
    KP_ERROR(cudaErrorHostMemoryNotRegistered, "pointer does not correspond to a registered memory region"),
    KP_ERROR(cudaErrorAssert, "device-side assert triggered"),
    KP_ERROR(cudaErrorMisalignedAddress, "misaligned address"),
    KP_ERROR(cudaErrorLaunchFailure, "unspecified launch failure"),
    KP_ERROR(cudaErrorCooperativeLaunchTooLarge, "too many blocks in cooperative launch"),
    KP_ERROR(cudaErrorNotPermitted, "operation not permitted"),
    KP_ERROR(cudaErrorNotSupported, "operation not supported"),
    KP_ERROR(cudaErrorStreamCaptureUnsupported, "operation not permitted when stream is capturing"),
    KP_ERROR(cudaErrorStreamCaptureInvalidated, "operation failed due to a previous error during capture"),
    KP_ERROR(cudaErrorStreamCaptureMerge, "operation would result in a merge of separate capture sequences"),
    KP_ERROR(cudaErrorStreamCaptureUnmatched, "capture was not ended in the same stream as it began"),
    KP_ERROR(cudaErrorStreamCaptureUnjoined, "capturing stream has unjoined work"),
    KP_ERROR(cudaErrorStreamCaptureIsolation, "dependency created on uncaptured work in another stream"),
    KP_ERROR(cudaErrorStreamCaptureImplicit,
             "operation would make the legacy stream depend on a capturing blocking stream"),
    KP_ERROR(cudaErrorCapturedEvent, "operation not permitted on an event last recorded in a capturing stream"),
    KP_ERROR(cudaErrorGraphExecUpdateFailure, "the graph update was not performed because it included changes which "
                                              "violated constraints specific to instantiated graph update"),
    KP_ERROR(cudaErrorInvalidClusterSize, "a kernel launch error has occurred due to cluster misconfiguration"),
    KP_ERROR(cudaErrorUnknown, "unknown error"),
};
#undef KP_ERROR

ErrorText textOf(cudaError_t error) {
    for (const ErrorText& text : errorTexts) {
        if (text.error == error)
            return text;
    }
    return {error, "unrecognized error code", "unrecognized error code"};
}

std::recursive_mutex apiMutex;
thread_local cudaError_t lastError = cudaSuccess;
cudaError_t fault = cudaSuccess;
bool isFaultSeen = false;

} // namespace

void refuse(std::string_view feature) {
    std::fflush(nullptr);
    tell(Refuse{}, feature);
    _exit(1);
}

cudaError_t apiCall(const char* name, const std::function<void()>& body, AfterFault afterFault) {
    const std::lock_guard lock(apiMutex);
    const RuntimeVisit visit;
    try {
        deviceFacts();
        if (isFaultSeen && afterFault == AfterFault::Fails)
            throwAnyFault();
        body();
        return cudaSuccess;
    } catch (const Failure& failure) {
        if (failure.error != fault) {
            tell(NoteFailure{failure.error, name == nullptr ? 1U : 0U}, std::string(name != nullptr ? name : "") +
                                                                            '\n' + textOf(failure.error).name + '\n' +
                                                                            failure.explanation + '\n');
        }
        return lastError = failure.error;
    }
}

void noteFault(cudaError_t error) {
    fault = error;
}

cudaError_t presentFault() {
    return fault;
}

void throwAnyFault() {
    isFaultSeen = hasFaulted();
    require(!isFaultSeen, fault);
}

extern "C" {

/// The stubs of absent functions call it.
void kernelpadRefuse(const char* function) {
    refuse(function);
}

cudaError_t cudaPeekAtLastError() {
    if (lastError != cudaSuccess)
        tell(NoteErrorRead{});
    return lastError;
}

cudaError_t cudaGetLastError() {
    cudaPeekAtLastError();
    return std::exchange(lastError, cudaSuccess);
}

const char* cudaGetErrorName(cudaError_t error) {
    return textOf(error).name;
}

const char* cudaGetErrorString(cudaError_t error) {
    return textOf(error).description;
}

} // extern "C"

} // namespace kp::runtime

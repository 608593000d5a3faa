// The part of the Driver API that programs on the runtime use: tensor maps, and the calls round them.
#include "resources/runtime/stand_in/api_call.h"

#include <cuda.h>

namespace kp::runtime {
namespace {

// NOLINTBEGIN(readability-identifier-naming): as CUPTI names them.
struct TiledArguments {
    CUtensorMapDataType tensorDataType;
    cuuint32_t tensorRank;
    void* globalAddress;
    const cuuint64_t *globalDim, *globalStrides;
    const cuuint32_t *boxDim, *elementStrides;
    CUtensorMapInterleave interleave;
    CUtensorMapSwizzle swizzle;
    CUtensorMapL2promotion l2Promotion;
    CUtensorMapFloatOOBfill oobFill;
};
// NOLINTEND(readability-identifier-naming)

/// The driver's errors never become the runtime's last one.
CUresult storeMap(CUtensorMap* map, const Answer& answer) {
    if (answer.error != 0 || map == nullptr)
        return CUDA_ERROR_INVALID_VALUE;
    std::memcpy(map, answer.payload.data(), sizeof *map);
    return CUDA_SUCCESS;
}

CUresult describeResult(CUresult result, const char** text, const char* ofSuccess, const char* ofInvalidValue) {
    *text = result == CUDA_SUCCESS ? ofSuccess : (result == CUDA_ERROR_INVALID_VALUE ? ofInvalidValue : nullptr);
    return *text != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

void* driverFunction(const std::string& name) {
#define KP_ENTRY(function)                                                                                             \
    { #function, reinterpret_cast < void*>(&(function)) }
    const std::map<std::string, void*> functions{
        KP_ENTRY(cuInit),           KP_ENTRY(cuDriverGetVersion),     KP_ENTRY(cuGetErrorName),
        KP_ENTRY(cuGetErrorString), KP_ENTRY(cuTensorMapEncodeTiled), KP_ENTRY(cuTensorMapReplaceAddress),
        KP_ENTRY(cuGetProcAddress)};
#undef KP_ENTRY
    const auto found = functions.find(name);
    if (found == functions.end())
        refuse(name);
    return found->second;
}

} // namespace

extern "C" {

CUresult cuInit(unsigned /*flags*/) {
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version) {
    return cudaDriverGetVersion(version) == cudaSuccess ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorName(CUresult result, const char** name) {
    return describeResult(result, name, "CUDA_SUCCESS", "CUDA_ERROR_INVALID_VALUE");
}

CUresult cuGetErrorString(CUresult result, const char** text) {
    return describeResult(result, text, "no error", "invalid argument");
}

CUresult cuTensorMapEncodeTiled(CUtensorMap* map, CUtensorMapDataType type, cuuint32_t rank, void* address,
                                const cuuint64_t* sizes, const cuuint64_t* strides, const cuuint32_t* box,
                                const cuuint32_t* steps, CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
    deviceFacts(); // It starts the server's device.
    return storeMap(map, tell(describeTensorMap(TiledArguments{type, rank, address, sizes, strides, box, steps,
                                                               interleave, swizzle, promotion, fill})));
}

CUresult cuTensorMapReplaceAddress(CUtensorMap* map, void* address) {
    deviceFacts();
    return storeMap(map, tell(MoveTensorMap{addressOf(address)},
                              {reinterpret_cast<const char*>(map), map != nullptr ? sizeof *map : 0}));
}

CUresult cuGetProcAddress(const char* name, void** function, int /*version*/, cuuint64_t /*flags*/,
                          CUdriverProcAddressQueryResult* status) {
    *function = driverFunction(name);
    if (status != nullptr)
        *status = CU_GET_PROC_ADDRESS_SUCCESS;
    return CUDA_SUCCESS;
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned /*version*/,
                                             unsigned long long /*flags*/, cudaDriverEntryPointQueryResult* status) {
    return apiCall(__func__, [&] {
        given(function) = driverFunction(&given(name));
        if (status != nullptr)
            *status = cudaDriverEntryPointSuccess;
    });
}

cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long flags,
                                    cudaDriverEntryPointQueryResult* status) {
    return cudaGetDriverEntryPointByVersion(name, function, 0, flags, status);
}

} // extern "C"

} // namespace kp::runtime

#pragma once

#include "core/base/error.h"
#include "core/toolkit/shared_library.h"

#include <cuda.h>

// Headers from 12.8 on rename this to a variant that drivers before 570 lack.
#undef cuEventElapsedTime

namespace kp {

class DriverError : public Error {
public:
    DriverError(CUresult result, const std::string& message) : Error(ErrorKind::System, message), m_result(result) {}

    CUresult result() const { return m_result; }

private:
    CUresult m_result;
};

/// The CUDA Driver API.
struct DriverApi {
    /// Loads and initialises the driver on first use. Throws Error (Missing) without a driver or a GPU.
    static const DriverApi& instance();

    /// Throws DriverError, naming the call.
    void check(CUresult result, std::string_view call) const;
    /// "an illegal memory access was encountered (CUDA_ERROR_ILLEGAL_ADDRESS)".
    std::string describe(CUresult result) const;

    SharedLibrary library;

    KP_IMPORT(cuArray3DCreate);
    KP_IMPORT(cuArrayDestroy);
    KP_IMPORT(cuCtxGetCurrent);
    KP_IMPORT(cuCtxSetCurrent);
    KP_IMPORT(cuCtxSetLimit);
    KP_IMPORT(cuCtxSynchronize);
    KP_IMPORT(cuDeviceGet);
    KP_IMPORT(cuDeviceGetAttribute);
    KP_IMPORT(cuDeviceGetCount);
    KP_IMPORT(cuDeviceGetName);
    KP_IMPORT(cuDevicePrimaryCtxRelease);
    KP_IMPORT(cuDevicePrimaryCtxRetain);
    KP_IMPORT(cuDeviceTotalMem);
    KP_IMPORT(cuDriverGetVersion);
    KP_IMPORT(cuEventCreate);
    KP_IMPORT(cuEventDestroy);
    KP_IMPORT(cuEventRecord);
    KP_IMPORT(cuFuncGetAttribute);
    KP_IMPORT(cuFuncSetAttribute);
    KP_IMPORT(cuGetErrorName);
    KP_IMPORT(cuGetErrorString);
    KP_IMPORT(cuInit);
    KP_IMPORT(cuLaunchKernel);
    KP_IMPORT(cuLaunchKernelEx);
    KP_IMPORT(cuMemAlloc);
    KP_IMPORT(cuMemFree);
    KP_IMPORT(cuMemFreeHost);
    KP_IMPORT(cuMemGetInfo);
    KP_IMPORT(cuMemHostAlloc);
    KP_IMPORT(cuMemHostGetDevicePointer);
    KP_IMPORT(cuMemcpy3DAsync);
    KP_IMPORT(cuMemcpyDtoDAsync);
    KP_IMPORT(cuMemcpyDtoH);
    KP_IMPORT(cuMemcpyHtoD);
    KP_IMPORT(cuMemsetD8Async);
    KP_IMPORT(cuModuleGetFunction);
    KP_IMPORT(cuModuleGetGlobal);
    KP_IMPORT(cuModuleLoadDataEx);
    KP_IMPORT(cuModuleUnload);
    KP_IMPORT(cuOccupancyMaxActiveBlocksPerMultiprocessor);
    KP_IMPORT(cuOccupancyMaxPotentialClusterSize);
    KP_IMPORT(cuSurfObjectCreate);
    KP_IMPORT(cuSurfObjectDestroy);
    KP_IMPORT(cuTensorMapEncodeTiled);
    KP_IMPORT(cuTexObjectCreate);
    KP_IMPORT(cuTexObjectDestroy);

    using ElapsedTime = CUresult (*)(float* milliseconds, CUevent start, CUevent end);
    ElapsedTime cuEventElapsedTime = library.function<ElapsedTime>("cuEventElapsedTime");
};

} // namespace kp

/// Calls a driver function and throws DriverError unless it succeeds.
#define KP_CUDA(function, ...)                                                                                         \
    ::kp::DriverApi::instance().check(::kp::DriverApi::instance().function(__VA_ARGS__), #function)

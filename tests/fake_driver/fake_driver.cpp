// A stand-in for libcuda.so.1 that fails on request, so that failure paths are tested on machines without a GPU.
// It runs no kernel, and proves nothing about one. The name of the user's kernel chooses what happens, and
// the FAKE_ variables what machine it is.

#include <cuda.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <set>
#include <string>
#include <thread>

#undef cuEventElapsedTime

namespace {

constexpr std::size_t memoryBytes = 64U << 20U;

std::string lastLaunched;
CUresult stickyFault = CUDA_SUCCESS;

template <typename Target, typename Value>
CUresult give(Target* target, Value value) {
    *target = std::move(value);
    return stickyFault;
}

int setting(const char* variable, int usual) {
    const char* text = std::getenv(variable);
    return text != nullptr ? std::stoi(text) : usual;
}

void* onHost(CUdeviceptr address) {
    return reinterpret_cast<void*>(address); // NOLINT(performance-no-int-to-ptr)
}

CUresult copy(void* target, const void* source, std::size_t bytes) {
    std::memcpy(target, source, bytes);
    return stickyFault;
}

const std::string& nameOf(CUfunction function) {
    return *reinterpret_cast<const std::string*>(function);
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-named-parameter,cppcoreguidelines-no-malloc)
// clang-format off
extern "C" {

CUresult cuInit(unsigned) { return std::getenv("FAKE_DRIVER_MISMATCH") != nullptr ? CUDA_ERROR_SYSTEM_DRIVER_MISMATCH : CUDA_SUCCESS; }
CUresult cuGetErrorName(CUresult, const char** name) { *name = "FAKE_ERROR"; return CUDA_SUCCESS; }
CUresult cuGetErrorString(CUresult, const char** text) { *text = "the fake driver failed"; return CUDA_SUCCESS; }
CUresult cuDriverGetVersion(int* version) { return give(version, setting("FAKE_DRIVER_VERSION", CUDA_VERSION)); }
CUresult cuDeviceGetCount(int* count) { return give(count, 2); }
CUresult cuDeviceGet(CUdevice* device, int index) { return give(device, index); }
CUresult cuDeviceGetName(char* name, int size, CUdevice device) { std::snprintf(name, size, "Fake %d", device); return CUDA_SUCCESS; }
CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice) { return give(bytes, memoryBytes); }
CUresult cuDevicePrimaryCtxRetain(CUcontext*, CUdevice) { return CUDA_SUCCESS; }
CUresult cuDevicePrimaryCtxRelease(CUdevice) { return CUDA_SUCCESS; }
CUresult cuCtxGetCurrent(CUcontext* context) { *context = nullptr; return CUDA_SUCCESS; }
CUresult cuCtxSetCurrent(CUcontext) { return CUDA_SUCCESS; }
CUresult cuCtxSetLimit(CUlimit, std::size_t) { return CUDA_SUCCESS; }

CUresult cuMemGetInfo(std::size_t* free, std::size_t* total) { return give(free, *total = memoryBytes); }
CUresult cuMemAlloc(CUdeviceptr* address, std::size_t bytes) { return give(address, reinterpret_cast<CUdeviceptr>(std::malloc(bytes))); }
CUresult cuMemFree(CUdeviceptr address) { std::free(onHost(address)); return stickyFault; }
CUresult cuMemHostAlloc(void** memory, std::size_t bytes, unsigned) { return give(memory, std::malloc(bytes)); }
CUresult cuMemFreeHost(void* memory) { std::free(memory); return stickyFault; }
CUresult cuMemHostGetDevicePointer(CUdeviceptr* address, void* memory, unsigned) { return give(address, reinterpret_cast<CUdeviceptr>(memory)); }
CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, std::size_t bytes) { return copy(onHost(to), from, bytes); }
CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, std::size_t bytes) { return copy(to, onHost(from), bytes); }
CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, std::size_t bytes, CUstream) { return copy(onHost(to), onHost(from), bytes); }
CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, std::size_t bytes, CUstream) { std::memset(onHost(to), value, bytes); return stickyFault; }

CUresult cuModuleLoadDataEx(CUmodule*, const void* image, unsigned count, CUjit_option*, void**) {
    const bool isUsersPtx = count > 0 && std::strstr(static_cast<const char*>(image), ".version") != nullptr;
    return isUsersPtx ? CUDA_ERROR_UNSUPPORTED_PTX_VERSION : stickyFault;
}
CUresult cuModuleUnload(CUmodule) { return stickyFault; }
CUresult cuModuleGetGlobal(CUdeviceptr*, std::size_t*, CUmodule, const char*) { return CUDA_ERROR_NOT_FOUND; }
CUresult cuFuncGetAttribute(int* value, CUfunction_attribute, CUfunction) { return give(value, 1024); }
CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute, int) { return stickyFault; }
CUresult cuLaunchKernel(CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, CUstream, void**, void**) { return stickyFault; }
CUresult cuLaunchKernelEx(const CUlaunchConfig*, CUfunction function, void**, void**) { return give(&lastLaunched, nameOf(function)); }

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int*, CUfunction, int, std::size_t) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuOccupancyMaxPotentialClusterSize(int*, CUfunction, const CUlaunchConfig*) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuArray3DCreate(CUarray*, const CUDA_ARRAY3D_DESCRIPTOR*) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuArrayDestroy(CUarray) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D*, CUstream) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuSurfObjectCreate(CUsurfObject*, const CUDA_RESOURCE_DESC*) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuSurfObjectDestroy(CUsurfObject) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuTensorMapEncodeTiled(CUtensorMap*, CUtensorMapDataType, cuuint32_t, void*, const cuuint64_t*, const cuuint64_t*, const cuuint32_t*, const cuuint32_t*, CUtensorMapInterleave, CUtensorMapSwizzle, CUtensorMapL2promotion, CUtensorMapFloatOOBfill) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuTexObjectCreate(CUtexObject*, const CUDA_RESOURCE_DESC*, const CUDA_TEXTURE_DESC*, const CUDA_RESOURCE_VIEW_DESC*) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuTexObjectDestroy(CUtexObject) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuEventCreate(CUevent*, unsigned) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuEventDestroy(CUevent) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuEventRecord(CUevent, CUstream) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuEventElapsedTime(float*, CUevent, CUevent) { return CUDA_ERROR_NOT_SUPPORTED; }
// clang-format on

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
    const int capability = setting("FAKE_CAPABILITY", 80 + 6 * device);
    if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
        return give(value, capability / 10);
    if (attribute == CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X)
        return give(value, INT32_MAX);
    return give(value, attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR ? capability % 10 : 65535);
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule, const char* name) {
    static std::set<std::string> names;
    return give(function, reinterpret_cast<CUfunction>(const_cast<std::string*>(&*names.insert(name).first)));
}

CUresult cuCtxSynchronize() {
    const std::string kernel = lastLaunched;
    lastLaunched.clear();
    if (kernel == "hangs")
        std::this_thread::sleep_for(std::chrono::seconds(60));
    if (kernel == "crashes")
        std::abort();
    if (kernel == "faults")
        stickyFault = CUDA_ERROR_ILLEGAL_ADDRESS;
    if (kernel == "losesTheDevice")
        stickyFault = CUDA_ERROR_ECC_UNCORRECTABLE;
    return stickyFault;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-named-parameter,cppcoreguidelines-no-malloc)

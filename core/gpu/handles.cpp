#include "core/gpu/handles.h"

namespace kp {

EventHandle createEvent() {
    CUevent event = nullptr;
    KP_CUDA(cuEventCreate, &event, CU_EVENT_DEFAULT);
    return EventHandle(event);
}

ModuleHandle loadPtx(const char* ptx) {
    CUmodule module = nullptr;
    KP_CUDA(cuModuleLoadDataEx, &module, ptx, 0, nullptr, nullptr);
    return ModuleHandle(module);
}

Context::Context(unsigned index) {
    CUcontext context = nullptr;
    KP_CUDA(cuDeviceGet, &m_device, static_cast<int>(index));
    KP_CUDA(cuDevicePrimaryCtxRetain, &context, m_device);
    const DriverApi& driver = DriverApi::instance();
    const CUresult result = driver.cuCtxSetCurrent(context);
    if (result != CUDA_SUCCESS)
        driver.cuDevicePrimaryCtxRelease(m_device);
    driver.check(result, "cuCtxSetCurrent");
}

DeviceMemory::DeviceMemory(std::uint64_t bytes) : m_bytes(bytes) {
    KP_CUDA(cuMemAlloc, &m_address, std::max<std::uint64_t>(bytes, 1));
}

DeviceMemory::~DeviceMemory() {
    if (m_address != 0)
        DriverApi::instance().cuMemFree(m_address);
}

PinnedMemory::PinnedMemory(std::size_t bytes) : m_size(bytes) {
    void* memory = nullptr;
    KP_CUDA(cuMemHostAlloc, &memory, bytes, CU_MEMHOSTALLOC_DEVICEMAP);
    m_memory.reset(static_cast<std::uint8_t*>(memory));
    KP_CUDA(cuMemHostGetDevicePointer, &m_deviceAddress, memory, 0);
}

} // namespace kp

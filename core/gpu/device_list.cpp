#include "core/gpu/device_list.h"

#include "core/toolkit/driver_api.h"

namespace kp {

DeviceInfo describeGpu(unsigned index) {
    CUdevice device = 0;
    KP_CUDA(cuDeviceGet, &device, static_cast<int>(index));
    const auto attribute = [&](CUdevice_attribute which) {
        int value = 0;
        KP_CUDA(cuDeviceGetAttribute, &value, which, device);
        return static_cast<std::uint32_t>(value);
    };
    std::array<char, 256> name{};
    KP_CUDA(cuDeviceGetName, name.data(), static_cast<int>(name.size() - 1), device);
    std::size_t memoryBytes = 0;
    KP_CUDA(cuDeviceTotalMem, &memoryBytes, device);
    const auto capability = static_cast<int>(attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) * 10 +
                                             attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
    return {.id = {.index = index},
            .name = name.data(),
            .capability = capability,
            .can = {.launchClusters = capability >= 90 && attribute(CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH) != 0},
            .memoryBytes = memoryBytes,
            .multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
            .l2Bytes = attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
            .boostClockMHz = attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000.0,
            .maxThreadsPerBlock = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
            .maxBlock = {attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X), attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
                         attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)},
            .maxGrid = {attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X), attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
                        attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)},
            .maxSharedBytesPerBlock = std::max(attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
                                               attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN))};
}

DeviceList listGpus() {
    DeviceList list;
    try {
        int version = 0;
        KP_CUDA(cuDriverGetVersion, &version);
        list.driverVersion = CudaVersion::fromEncoded(version);
        int count = 0;
        KP_CUDA(cuDeviceGetCount, &count);
        for (int index = 0; index < count; ++index)
            list.gpus.push_back(describeGpu(index));
        if (count == 0)
            list.problem = "The NVIDIA driver finds no GPU.";
    } catch (const Error& error) {
        list.gpus.clear();
        list.problem = error.what();
    }
    return list;
}

} // namespace kp

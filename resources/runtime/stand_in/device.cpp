// The one device: its properties, its limits and its flags.

#include "resources/runtime/stand_in/memory.h"

namespace kp::runtime {
namespace {

/// What is not set here is 0, which says that the device lacks the feature.
struct Description {
    cudaDeviceProp properties{};
    std::map<cudaDeviceAttr, int> attributes;

    Description() {
        const DeviceFacts& facts = deviceFacts();
        std::memcpy(properties.name, facts.name.data(), sizeof properties.name);
        properties.totalGlobalMem = facts.memoryBytes;
        attributes = {{cudaDevAttrClockRate, facts.clockKHz},
                      {cudaDevAttrMemoryClockRate, facts.memoryClockKHz},
                      {cudaDevAttrGpuOverlap, 1},
                      {cudaDevAttrMaxTexture1DLinearWidth, 1 << 28},
                      {cudaDevAttrSingleToDoublePrecisionPerfRatio, facts.capability % 10 == 0 && facts.capability < 110
                                                                        ? 2
                                                                    : facts.capability == 75 ? 32
                                                                                             : 64}};
#define KP_PROPERTY(attribute, member, value) properties.member = attributes[cudaDevAttr##attribute] = (value)
        KP_PROPERTY(MaxThreadsPerBlock, maxThreadsPerBlock, 1024);
        KP_PROPERTY(MaxBlockDimX, maxThreadsDim[0], 1024);
        KP_PROPERTY(MaxBlockDimY, maxThreadsDim[1], 1024);
        KP_PROPERTY(MaxBlockDimZ, maxThreadsDim[2], 64);
        KP_PROPERTY(MaxGridDimX, maxGridSize[0], INT32_MAX);
        KP_PROPERTY(MaxGridDimY, maxGridSize[1], 65'535);
        KP_PROPERTY(MaxGridDimZ, maxGridSize[2], 65'535);
        KP_PROPERTY(WarpSize, warpSize, 32);
        KP_PROPERTY(ComputeCapabilityMajor, major, facts.capability / 10);
        KP_PROPERTY(ComputeCapabilityMinor, minor, facts.capability % 10);
        KP_PROPERTY(MultiProcessorCount, multiProcessorCount, facts.multiprocessors);
        KP_PROPERTY(MaxThreadsPerMultiProcessor, maxThreadsPerMultiProcessor, facts.threadsPerMultiprocessor);
        KP_PROPERTY(MaxBlocksPerMultiprocessor, maxBlocksPerMultiProcessor, facts.blocksPerMultiprocessor);
        KP_PROPERTY(MaxRegistersPerBlock, regsPerBlock, 65'536);
        KP_PROPERTY(MaxRegistersPerMultiprocessor, regsPerMultiprocessor, 65'536);
        KP_PROPERTY(MaxSharedMemoryPerBlock, sharedMemPerBlock, 49'152);
        KP_PROPERTY(MaxSharedMemoryPerBlockOptin, sharedMemPerBlockOptin, facts.mostSharedBytesPerBlock);
        KP_PROPERTY(MaxSharedMemoryPerMultiprocessor, sharedMemPerMultiprocessor, facts.sharedBytesPerMultiprocessor);
        KP_PROPERTY(ReservedSharedMemoryPerBlock, reservedSharedMemPerBlock, facts.reservedSharedBytes);
        KP_PROPERTY(TotalConstantMemory, totalConstMem, 65'536);
        KP_PROPERTY(MaxPitch, memPitch, INT32_MAX);
        KP_PROPERTY(GlobalMemoryBusWidth, memoryBusWidth, facts.busBits);
        KP_PROPERTY(L2CacheSize, l2CacheSize, facts.l2Bytes);
        KP_PROPERTY(MaxPersistingL2CacheSize, persistingL2CacheMaxSize,
                    facts.capability >= 80 ? facts.l2Bytes / 8 * 5 : 0);
        KP_PROPERTY(MaxAccessPolicyWindowSize, accessPolicyMaxWindowSize, facts.capability >= 80 ? 134'217'728 : 0);
        KP_PROPERTY(GlobalL1CacheSupported, globalL1CacheSupported, 1);
        KP_PROPERTY(LocalL1CacheSupported, localL1CacheSupported, 1);
        KP_PROPERTY(ConcurrentKernels, concurrentKernels, 1);
        KP_PROPERTY(AsyncEngineCount, asyncEngineCount, 3);
        KP_PROPERTY(StreamPrioritiesSupported, streamPrioritiesSupported, 1);
        KP_PROPERTY(ComputePreemptionSupported, computePreemptionSupported, 1);
        KP_PROPERTY(CooperativeLaunch, cooperativeLaunch, 1);
        KP_PROPERTY(ClusterLaunch, clusterLaunch, facts.capability >= 90 ? 1 : 0);
        KP_PROPERTY(UnifiedAddressing, unifiedAddressing, 1);
        KP_PROPERTY(MemoryPoolsSupported, memoryPoolsSupported, 1);
        KP_PROPERTY(HostRegisterSupported, hostRegisterSupported, 1);
        KP_PROPERTY(CanMapHostMemory, canMapHostMemory, facts.reachesHostMemory);
        KP_PROPERTY(CanUseHostPointerForRegisteredMem, canUseHostPointerForRegisteredMem, facts.reachesHostMemory);
        KP_PROPERTY(ManagedMemory, managedMemory, facts.reachesHostMemory);
        KP_PROPERTY(ConcurrentManagedAccess, concurrentManagedAccess, facts.reachesHostMemory);
        KP_PROPERTY(TextureAlignment, textureAlignment, 512);
        KP_PROPERTY(TexturePitchAlignment, texturePitchAlignment, 32);
        KP_PROPERTY(SurfaceAlignment, surfaceAlignment, 512);
        KP_PROPERTY(MaxTexture1DWidth, maxTexture1D, 131'072);
        KP_PROPERTY(MaxTexture2DWidth, maxTexture2D[0], 131'072);
        KP_PROPERTY(MaxTexture2DHeight, maxTexture2D[1], 65'536);
        KP_PROPERTY(MaxTexture3DWidth, maxTexture3D[0], 16'384);
        KP_PROPERTY(MaxTexture3DHeight, maxTexture3D[1], 16'384);
        KP_PROPERTY(MaxTexture3DDepth, maxTexture3D[2], 16'384);
        KP_PROPERTY(MaxTexture2DLinearWidth, maxTexture2DLinear[0], 131'072);
        KP_PROPERTY(MaxTexture2DLinearHeight, maxTexture2DLinear[1], 65'000);
        KP_PROPERTY(MaxTexture2DLinearPitch, maxTexture2DLinear[2], 2'097'120);
        KP_PROPERTY(MaxTexture2DGatherWidth, maxTexture2DGather[0], 32'768);
        KP_PROPERTY(MaxTexture2DGatherHeight, maxTexture2DGather[1], 32'768);
        KP_PROPERTY(MaxTexture1DLayeredWidth, maxTexture1DLayered[0], 32'768);
        KP_PROPERTY(MaxTexture1DLayeredLayers, maxTexture1DLayered[1], 2048);
        KP_PROPERTY(MaxTexture2DLayeredWidth, maxTexture2DLayered[0], 32'768);
        KP_PROPERTY(MaxTexture2DLayeredHeight, maxTexture2DLayered[1], 32'768);
        KP_PROPERTY(MaxTexture2DLayeredLayers, maxTexture2DLayered[2], 2048);
        KP_PROPERTY(MaxTextureCubemapWidth, maxTextureCubemap, 32'768);
        KP_PROPERTY(MaxTextureCubemapLayeredWidth, maxTextureCubemapLayered[0], 32'768);
        KP_PROPERTY(MaxTextureCubemapLayeredLayers, maxTextureCubemapLayered[1], 2046);
        KP_PROPERTY(MaxSurface1DWidth, maxSurface1D, 32'768);
        KP_PROPERTY(MaxSurface2DWidth, maxSurface2D[0], 131'072);
        KP_PROPERTY(MaxSurface2DHeight, maxSurface2D[1], 65'536);
        KP_PROPERTY(MaxSurface3DWidth, maxSurface3D[0], 16'384);
        KP_PROPERTY(MaxSurface3DHeight, maxSurface3D[1], 16'384);
        KP_PROPERTY(MaxSurface3DDepth, maxSurface3D[2], 16'384);
        KP_PROPERTY(MaxSurface1DLayeredWidth, maxSurface1DLayered[0], 32'768);
        KP_PROPERTY(MaxSurface1DLayeredLayers, maxSurface1DLayered[1], 2048);
        KP_PROPERTY(MaxSurface2DLayeredWidth, maxSurface2DLayered[0], 32'768);
        KP_PROPERTY(MaxSurface2DLayeredHeight, maxSurface2DLayered[1], 32'768);
        KP_PROPERTY(MaxSurface2DLayeredLayers, maxSurface2DLayered[2], 2048);
#undef KP_PROPERTY
#if CUDART_VERSION < 13000
        properties.clockRate = facts.clockKHz;
        properties.memoryClockRate = facts.memoryClockKHz;
        properties.deviceOverlap = 1;
#endif
    }
};

struct Settings {
    unsigned flags = cudaDeviceMapHost;
    cudaFuncCache cachePreference = cudaFuncCachePreferNone;
    std::map<cudaLimit, std::size_t> limits{
        {cudaLimitStackSize, 1024},           {cudaLimitPrintfFifoSize, 8'650'752},
        {cudaLimitMallocHeapSize, 8U << 20U}, {cudaLimitDevRuntimePendingLaunchCount, 2048},
        {cudaLimitMaxL2FetchGranularity, 64}, {cudaLimitPersistingL2CacheSize, 0}};
};

} // namespace

const DeviceFacts& deviceFacts() {
    static const auto facts = startServer().read<DeviceFacts>();
    return facts;
}

std::size_t& limitOf(cudaLimit limit) {
    require(only<Settings>().limits.count(limit) > 0, cudaErrorUnsupportedLimit);
    return only<Settings>().limits.at(limit);
}

extern "C" {

cudaError_t cudaGetDeviceCount(int* count) {
    return apiCall(
        __func__, [&] { given(count) = 1; }, AfterFault::Works);
}

cudaError_t cudaGetDevice(int* device) {
    return apiCall(
        __func__, [&] { given(device) = 0; }, AfterFault::Works);
}

cudaError_t cudaSetDevice(int device) {
    return apiCall(
        __func__, [&] { requireDevice(device); }, AfterFault::Works);
}

cudaError_t cudaInitDevice(int device, unsigned /*deviceFlags*/, unsigned /*flags*/) {
    return apiCall(__func__, [&] { requireDevice(device); });
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* /*wanted*/) {
    return apiCall(
        __func__, [&] { given(device) = 0; }, AfterFault::Works);
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
    return apiCall(
        "cudaGetDeviceProperties",
        [&] {
            requireDevice(device);
            given(properties) = only<Description>().properties;
        },
        AfterFault::Works);
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
    return apiCall(
        __func__,
        [&] {
            requireDevice(device);
            require(attribute >= cudaDevAttrMaxThreadsPerBlock && attribute < cudaDevAttrMax);
            given(value) = only<Description>().attributes[attribute];
        },
        AfterFault::Works);
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int length, int device) {
    return apiCall(__func__, [&] {
        requireDevice(device);
        require(text != nullptr && length > 0);
        text[std::string_view("0000:00:00.0").copy(text, static_cast<std::size_t>(length - 1))] = '\0';
    });
}

cudaError_t cudaDriverGetVersion(int* version) {
    return apiCall(
        __func__, [&] { given(version) = CUDART_VERSION; }, AfterFault::Works);
}

cudaError_t cudaRuntimeGetVersion(int* version) {
    return apiCall(
        __func__, [&] { given(version) = CUDART_VERSION; }, AfterFault::Works);
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
    return apiCall(__func__, [&] {
        require(flags <= cudaDeviceMask);
        only<Settings>().flags = flags | cudaDeviceMapHost;
    });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
    return apiCall(__func__, [&] { given(flags) = only<Settings>().flags; });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, std::size_t value) {
    return apiCall(__func__, [&] { limitOf(limit) = value; });
}

cudaError_t cudaDeviceGetLimit(std::size_t* value, cudaLimit limit) {
    return apiCall(__func__, [&] { given(value) = limitOf(limit); });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
    return apiCall(__func__, [&] { only<Settings>().cachePreference = preference; });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
    return apiCall(__func__, [&] { given(preference) = only<Settings>().cachePreference; });
}

/// Every GPU since Maxwell has banks of four bytes, whatever is asked for.
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig banks) {
    return apiCall(__func__, [&] { require(banks <= cudaSharedMemBankSizeEightByte); });
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* banks) {
    return apiCall(__func__, [&] { given(banks) = cudaSharedMemBankSizeFourByte; });
}

cudaError_t cudaDeviceCanAccessPeer(int* canAccess, int device, int peer) {
    return apiCall(__func__, [&] {
        requireDevice(device | peer);
        given(canAccess) = 0;
    });
}

cudaError_t cudaDeviceEnablePeerAccess(int /*peer*/, unsigned /*flags*/) {
    return apiCall(__func__, [] { requireDevice(1); });
}

cudaError_t cudaDeviceDisablePeerAccess(int /*peer*/) {
    return apiCall(__func__, [] { requireDevice(1); });
}

cudaError_t cudaDeviceGetP2PAttribute(int* /*value*/, cudaDeviceP2PAttr /*attribute*/, int /*source*/, int /*target*/) {
    return apiCall(__func__, [] { requireDevice(1); });
}

cudaError_t cudaDeviceReset() {
    return apiCall(
        __func__,
        [] {
            flushPrinted();
            resetMemory();
            resetStreams();
            resetModules();
            only<Settings>() = {};
            ask(Reset{});
        },
        AfterFault::Works);
}

// There is no cache to reset, and no profiler to tell.

cudaError_t cudaCtxResetPersistingL2Cache() {
    return apiCall(__func__, [] {});
}

cudaError_t cudaProfilerStart() {
    return apiCall(__func__, [] {});
}

cudaError_t cudaProfilerStop() {
    return apiCall(__func__, [] {});
}

} // extern "C"

} // namespace kp::runtime

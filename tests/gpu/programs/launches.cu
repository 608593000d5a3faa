#include "show.cuh"

#include <cooperative_groups.h>

namespace cg = cooperative_groups;

__global__ void rotate(int* x) {
    const cg::grid_group grid = cg::this_grid();
    const int next = x[(blockIdx.x + 1) % gridDim.x];
    grid.sync();
    if (threadIdx.x == 0)
        x[blockIdx.x] = next;
}

__global__ void __launch_bounds__(128) bounded(int* x) {
    __shared__ int tile[1000];
    extern __shared__ int more[];
    tile[threadIdx.x] = more[threadIdx.x] = threadIdx.x;
    __syncthreads();
    x[0] = tile[1] + more[1];
}

__global__ void hungry(float* x) {
    float held[100];
#pragma unroll
    for (int index = 0; index < 100; ++index)
        held[index] = x[index];
    __syncthreads();
#pragma unroll
    for (int index = 0; index < 100; ++index)
        x[index] = held[99 - index];
}

__global__ void rank(int* x) {
    x[blockIdx.x] = cg::this_cluster().block_rank();
}

void properties() {
    cudaDeviceProp p;
    SHOW(cudaGetDeviceProperties(&p, 0));
    printf("%d.%d, %d SMs, %d %d %d threads\n", p.major, p.minor, p.multiProcessorCount, p.warpSize,
           p.maxThreadsPerBlock, p.maxThreadsPerMultiProcessor);
    printf("%zu %zu %zu %zu shared, %d %d registers, %d blocks\n", p.sharedMemPerBlock, p.sharedMemPerBlockOptin,
           p.sharedMemPerMultiprocessor, p.reservedSharedMemPerBlock, p.regsPerBlock, p.regsPerMultiprocessor,
           p.maxBlocksPerMultiProcessor);
    printf("%d %d %d %d %d %d\n", p.maxGridSize[0], p.maxGridSize[1], p.maxThreadsDim[2], p.cooperativeLaunch,
           p.clusterLaunch, p.unifiedAddressing);
    SHOW(cudaGetDeviceProperties(&p, 99));
    int value;
    SHOW(cudaDeviceGetAttribute(&value, cudaDeviceAttr(9999), 0));
    for (const cudaLimit limit : {cudaLimitStackSize, cudaLimitMallocHeapSize}) {
        size_t bytes = 0;
        cudaDeviceGetLimit(&bytes, limit);
        printf("limit %d: %zu\n", limit, bytes);
    }
}

void occupancy() {
    cudaFuncAttributes a;
    SHOW(cudaFuncGetAttributes(&a, bounded));
    printf("%d threads, %zu and %d shared, sm_%d\n", a.maxThreadsPerBlock, a.sharedSizeBytes,
           a.maxDynamicSharedSizeBytes, a.binaryVersion);
    SHOW(cudaFuncGetAttributes(&a, hungry));
    printf("%d threads, %d registers\n", a.maxThreadsPerBlock, a.numRegs);
    for (const int threads : {32, 128, 256, 1024, 2048}) {
        int blocks[3] = {-1, -1, -1};
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks[0], hungry, threads, 0);
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks[1], bounded, threads, 20000);
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks[2], bounded, threads, 60000);
        showValues("blocks", blocks, 3);
    }
    int grid, block;
    SHOW(cudaOccupancyMaxPotentialBlockSize(&grid, &block, hungry));
    printf("%d of %d\n", grid, block);
}

void limits(int* x) {
    cudaGetLastError();
    bounded<<<1, 256, 1024>>>(x);
    SHOW(cudaGetLastError());
    hungry<<<1, 1024>>>(nullptr);
    SHOW(cudaGetLastError());
    rank<<<dim3(1, 70000), 1>>>(x);
    SHOW(cudaGetLastError());
    rank<<<1, dim3(1, 1, 65)>>>(x);
    SHOW(cudaGetLastError());
    bounded<<<1, 2, 48000>>>(x);
    SHOW(cudaGetLastError());
    SHOW(cudaFuncSetAttribute(bounded, cudaFuncAttributeMaxDynamicSharedMemorySize, 230000));
    SHOW(cudaFuncSetAttribute(bounded, cudaFuncAttributeMaxDynamicSharedMemorySize, 200000));
    cudaGetLastError();
    bounded<<<1, 2, 200000>>>(x);
    SHOW(cudaGetLastError());
}

int main() {
    int* x = onDevice<int>({1, 2, 3, 4});
    void* arguments[] = {&x};
    properties();
    occupancy();
    SHOW(cudaLaunchCooperativeKernel(rotate, 4, 64, arguments));
    showValues("rotated", x, 4);
    SHOW(cudaLaunchCooperativeKernel(rotate, 100000, 64, arguments));
    limits(x);
    cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
    cudaLaunchConfig_t configuration = {dim3(4), dim3(1), 0, nullptr, &cluster, 1};
    for (const unsigned size : {2, 3, 16}) {
        cluster.val.clusterDim = {size, 1, 1};
        configuration.gridDim.x = size == 16 ? 16 : 4;
        SHOW(cudaLaunchKernelEx(&configuration, rank, x));
    }
    showValues("ranks", x, 4);
    SHOW(cudaLaunchKernel(reinterpret_cast<void*>(properties), 1, 1, arguments));
}

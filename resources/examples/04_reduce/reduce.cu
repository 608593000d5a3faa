// Reduction
// A template kernel sums a buffer with shuffles from a header.

#include "warp_sum.cuh"

// The instances to compile are listed in the Build panel.
template <typename T>
__global__ void sum(int n, const T* values, T* total) {
    extern __shared__ __align__(8) unsigned char storage[];
    T* warpTotals = reinterpret_cast<T*>(storage);

    T mine = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        mine += values[i];

    mine = warpSum(mine);
    if (threadIdx.x % 32 == 0)
        warpTotals[threadIdx.x / 32] = mine;
    __syncthreads();

    if (threadIdx.x < 32) {
        mine = warpSum(threadIdx.x < blockDim.x / 32 ? warpTotals[threadIdx.x] : T(0));
        if (threadIdx.x == 0)
            atomicAdd(total, mine);
    }
}

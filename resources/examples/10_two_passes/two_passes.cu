// Right, and faster?
// A sum in two steps, held to a formula and raced against a simpler kernel.

// Adds up the block's share of the values. Thread 0 gets the sum.
__device__ int sumOfShare(int count, const int* values) {
    __shared__ int ofWarps[32];

    int sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        sum += values[i];
    for (int lanes = 16; lanes > 0; lanes /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, lanes);
    if (threadIdx.x % 32 == 0)
        ofWarps[threadIdx.x / 32] = sum;
    __syncthreads();

    for (int warp = 1; threadIdx.x == 0 && warp < blockDim.x / 32; ++warp)
        sum += ofWarps[warp];
    return sum;
}

__global__ void blockSums(int n, const int* values, int* sums) {
    int sum = sumOfShare(n, values);
    if (threadIdx.x == 0)
        sums[blockIdx.x] = sum;
}

__global__ void finish(int blocks, const int* sums, int* total) {
    int sum = sumOfShare(blocks, sums);
    if (threadIdx.x == 0)
        *total = sum;
}

__global__ void withAtomics(int n, const int* values, int* total) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        atomicAdd(total, values[i]);
}

// Try this:
//  - Run it. The Steps form adds the second launch, and the Verify form says what is right.
//  - Start the loop over the warps at 0, and run again. History has both runs.
//  - The Tune tab tries other grids and blocks.

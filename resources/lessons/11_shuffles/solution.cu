constexpr int Block = 256;
constexpr int Warps = Block / 32;

// Only lane 0 gets the whole sum.
__device__ float warpSum(float value) {
    for (int distance = 16; distance > 0; distance /= 2)
        value += __shfl_down_sync(0xffffffff, value, distance);
    return value;
}

// Each block adds up its 256 elements.
__global__ void blockSums(int n, const float* in, float* sums) {
    __shared__ float partial[Warps];
    int t = threadIdx.x;
    int i = blockIdx.x * Block + t;

    float sum = warpSum(i < n ? in[i] : 0.0f);
    if (t % 32 == 0)
        partial[t / 32] = sum;
    __syncthreads();

    if (t < 32) {
        sum = warpSum(t < Warps ? partial[t] : 0.0f);
        if (t == 0)
            sums[blockIdx.x] = sum;
    }
}

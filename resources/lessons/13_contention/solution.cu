constexpr int Bins = 64;

// Counts how often each value from 0 to 63 occurs. The counts start at 0.
__global__ void histogram(int n, const int* values, int* counts) {
    __shared__ int own[Bins];
    int t = threadIdx.x;
    if (t < Bins)
        own[t] = 0;
    __syncthreads();

    int stride = gridDim.x * blockDim.x;
    for (int i = blockIdx.x * blockDim.x + t; i < n; i += stride)
        atomicAdd(&own[values[i]], 1);
    __syncthreads();

    if (t < Bins)
        atomicAdd(&counts[t], own[t]);
}

constexpr int Bins = 64;

// Counts how often each value from 0 to 63 occurs. The counts start at 0.
__global__ void histogram(int n, const int* values, int* counts) {
    int stride = gridDim.x * blockDim.x;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride)
        atomicAdd(&counts[values[i]], 1);
}

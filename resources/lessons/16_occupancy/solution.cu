constexpr int Block = 128;
constexpr int Radius = 2;

// Replaces each element by the mean of the five around it. Beyond the ends there are zeros.
__global__ void smooth(int n, const float* in, float* out) {
    __shared__ float window[Block + 2 * Radius];
    int start = blockIdx.x * Block;
    for (int k = threadIdx.x; k < Block + 2 * Radius; k += Block) {
        int source = start + k - Radius;
        window[k] = source >= 0 && source < n ? in[source] : 0.0f;
    }
    __syncthreads();

    float sum = 0.0f;
    for (int k = 0; k <= 2 * Radius; ++k)
        sum += window[threadIdx.x + k];
    if (start + threadIdx.x < n)
        out[start + threadIdx.x] = sum * 0.2f;
}

constexpr int Block = 256;

// Each block adds up its 256 elements.
__global__ void blockSums(int n, const float* in, float* sums) {
    __shared__ float partial[Block];
    int t = threadIdx.x;
    int i = blockIdx.x * Block + t;
    partial[t] = i < n ? in[i] : 0.0f;
    __syncthreads();

    if (t == 0) {
        float sum = 0.0f;
        for (int k = 0; k < Block; ++k)
            sum += partial[k];
        sums[blockIdx.x] = sum;
    }
}

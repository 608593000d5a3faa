constexpr int Block = 256;

// Each block adds up its 256 elements.
__global__ void blockSums(int n, const float* in, float* sums) {
    __shared__ float partial[Block];
    int t = threadIdx.x;
    int i = blockIdx.x * Block + t;
    partial[t] = i < n ? in[i] : 0.0f;
    __syncthreads();

    for (int half = Block / 2; half > 0; half /= 2) {
        if (t < half)
            partial[t] += partial[t + half];
        __syncthreads();
    }
    if (t == 0)
        sums[blockIdx.x] = partial[0];
}

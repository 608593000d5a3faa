constexpr int Block = 128;

// Reverses each piece of 128 elements. The last piece may be shorter.
__global__ void reverse(int n, const float* in, float* out) {
    __shared__ float staged[Block];
    int start = blockIdx.x * Block;
    int length = min(Block, n - start);
    int t = threadIdx.x;

    if (t < length)
        staged[t] = in[start + t];
    __syncthreads();
    if (t < length)
        out[start + t] = staged[length - 1 - t];
}

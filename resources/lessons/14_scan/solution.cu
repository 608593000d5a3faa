constexpr int Block = 256;

// Gives the running totals within each piece of 256 elements.
__global__ void scan(int n, const int* in, int* out) {
    __shared__ int totals[Block];
    int t = threadIdx.x;
    int i = blockIdx.x * Block + t;
    totals[t] = i < n ? in[i] : 0;
    __syncthreads();

    for (int distance = 1; distance < Block; distance *= 2) {
        int before = t >= distance ? totals[t - distance] : 0;
        __syncthreads();
        totals[t] += before;
        __syncthreads();
    }

    if (i < n)
        out[i] = totals[t];
}

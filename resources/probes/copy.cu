// The baseline `copy`: as fast as a kernel can move its bytes.
__global__ void copy(long long n, const float4* __restrict__ in, float4* __restrict__ out) {
    const long long i = blockIdx.x * 256LL + threadIdx.x;
    if (i < n)
        out[i] = in[i];
}

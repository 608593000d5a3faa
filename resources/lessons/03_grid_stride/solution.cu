// Multiplies each of n elements by a factor, in place.
__global__ void scale(int n, float factor, float* x) {
    int stride = gridDim.x * blockDim.x;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride)
        x[i] *= factor;
}

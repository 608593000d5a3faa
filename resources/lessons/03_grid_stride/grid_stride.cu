// Multiplies each of n elements by a factor, in place.
__global__ void scale(int n, float factor, float* x) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        x[i] *= factor;
}

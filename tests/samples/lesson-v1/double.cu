__global__ void twice(int n, int* x) {
    x[blockIdx.x * blockDim.x + threadIdx.x] *= 2;
}

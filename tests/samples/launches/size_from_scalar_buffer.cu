// The length is 4096 by default, and has nothing to do with the buffer of one element.
#include <cstdlib>
__global__ void total(size_t length, float* sum) { size_t i = blockIdx.x * blockDim.x + threadIdx.x; if (i < length) atomicAdd(sum, 1.0f); }
int main(int argc, char** argv) {
    size_t count = 4096;
    if (argc > 1) count = atol(argv[1]);
    float* sum; cudaMallocManaged(&sum, sizeof(float)); *sum = 0;
    total<<<(count + 255) / 256, 256>>>(count, sum); cudaDeviceSynchronize();
}

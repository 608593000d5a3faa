// Correct. The header's kernel comes first, and is never launched.
#include "header_kernel_first.cuh"
__global__ void twice(int* v) { v[threadIdx.x] *= 2; }
int main() { int* d; cudaMalloc(&d, 8 * sizeof(int)); cudaMemset(d, 0, 8 * sizeof(int)); twice<<<1, 8>>>(d); cudaDeviceSynchronize(); }

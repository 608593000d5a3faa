// With no arguments the program uses 1000 elements and blocks of 128.
#include <cstdlib>
__global__ void fill(float* v, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) v[i] = i; }
int main(int argc, char** argv) {
    int n = 1000, block = 128;
    if (argc > 1) n = atoi(argv[1]);
    if (argc > 2) block = atoi(argv[2]);
    float* v; cudaMalloc(&v, n * sizeof(float));
    fill<<<(n + block - 1) / block, block>>>(v, n); cudaDeviceSynchronize();
}

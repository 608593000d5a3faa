// The first launch is a warm-up.
#include <cstdlib>
__global__ void fill(float* v, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) v[i] = i; }
int main(int argc, char** argv) {
    int n = 1 << (argc > 1 ? atoi(argv[1]) : 16);
    float* v; cudaMalloc(&v, n * sizeof(float));
    fill<<<n / 256, 256>>>(v, 1);
    fill<<<n / 256, 256>>>(v, n); cudaDeviceSynchronize();
}

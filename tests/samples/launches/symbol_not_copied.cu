// The program prints 2.5 and "done".
#include <cstdio>
__device__ float gain;
__global__ void show() { printf("%.1f\n", gain); }
int main() { float g = 2.5f; cudaMemcpyToSymbol(gain, &g, sizeof g); show<<<1, 1>>>(); cudaDeviceSynchronize(); puts("done"); }

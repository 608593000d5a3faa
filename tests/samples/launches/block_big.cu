// Faulty: a block cannot have 2000 threads, so the launch fails. y[i] should be i for all 2000.
#include <cstdio>
__global__ void number(int* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = i;
}
int main() {
  const int n = 2000;
  int* y;
  cudaMallocManaged(&y, n * sizeof(int));
  number<<<1, n>>>(y, n);
  cudaDeviceSynchronize();
  printf("%d\n", y[n - 1]);
}

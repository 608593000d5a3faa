// Kernels: k
#include <cuda_runtime.h>
__global__ void k(float* out) {
    cudaGridDependencySynchronize();
    out[threadIdx.x] = 1;
    cudaTriggerProgrammaticLaunchCompletion();
}

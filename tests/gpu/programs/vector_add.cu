// A vector addition as the textbooks have it.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

__global__ void vectorAdd(const float* a, const float* b, float* c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}

int main(int argc, char** argv) {
    int n = argc > 1 ? atoi(argv[1]) : 50000;
    size_t size = n * sizeof(float);
    float* a = (float*)malloc(size);
    float* b = (float*)malloc(size);
    float* c = (float*)malloc(size);
    for (int i = 0; i < n; ++i) {
        a[i] = i;
        b[i] = 2.0f * i;
    }

    float *d_a, *d_b, *d_c;
    cudaMalloc((void**)&d_a, size);
    cudaMalloc((void**)&d_b, size);
    cudaMalloc((void**)&d_c, size);
    cudaMemcpy(d_a, a, size, cudaMemcpyHostToDevice);
    cudaMemcpy(d_b, b, size, cudaMemcpyHostToDevice);

    vectorAdd<<<(n + 255) / 256, 256>>>(d_a, d_b, d_c, n);
    cudaMemcpy(c, d_c, size, cudaMemcpyDeviceToHost);

    float worst = 0;
    for (int i = 0; i < n; ++i)
        worst = fmaxf(worst, fabsf(c[i] - 3.0f * i));
    printf("c[%d] = %.1f\nLargest error: %g\n", n - 1, c[n - 1], worst);

    cudaFree(d_a);
    cudaFree(d_b);
    cudaFree(d_c);
    return worst != 0;
}

#include "show.cuh"

#include <assert.h>

__constant__ int weights[4];
__device__ int total = 5;

struct Pair {
    char tag;
    double value;
};

__global__ void weigh(int* x, Pair pair) {
    atomicAdd(&total, x[threadIdx.x] *= weights[threadIdx.x]);
    if (threadIdx.x == 0)
        printf("kernel: %c %.1f\n", pair.tag, pair.value);
}

__global__ void fail(int n) {
    assert(n > 0);
}

int main() {
    int host[4] = {1, 2, 3, 4}, count = 0, *x = nullptr, *y = nullptr, *none = host;
    SHOW(cudaGetDevice(&count));
    SHOW(cudaSetDevice(0));
    SHOW(cudaSetDevice(99));
    SHOW(cudaPeekAtLastError());
    SHOW(cudaGetLastError());
    SHOW(cudaGetLastError());

    SHOW(cudaMalloc(&none, 0));
    printf("%d\n", none == nullptr);
    SHOW(cudaMalloc(&none, size_t(1) << 50));
    SHOW(cudaMalloc(&x, sizeof host));
    SHOW(cudaMalloc(&y, sizeof host));
    SHOW(cudaMemcpy(x, host, sizeof host, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(host, x, sizeof host, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(x, host, sizeof host, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(host, x, sizeof host, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy(y, x, sizeof host, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(y, x, sizeof host, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(y, x, sizeof host, cudaMemcpyHostToHost));
    SHOW(cudaMemcpy(host, x, 1 << 30, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(y, x, sizeof host + 4, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy(nullptr, x, sizeof host, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(x, host, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(x, host, 4, cudaMemcpyKind(7)));
    SHOW(cudaMemcpyToSymbol(weights, host, sizeof host));
    SHOW(cudaMemcpyToSymbol(weights, host, sizeof host, 4));
    SHOW(cudaMemcpyToSymbol(count, host, 4));
    SHOW(cudaMemset(host, 0, 4));
    SHOW(cudaGetLastError());

    weigh<<<1, 4>>>(x, Pair{'p', 2.5});
    printf("host: launched\n");
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaMemcpy(y, x, sizeof host, cudaMemcpyDefault));
    SHOW(cudaMemset(y + 1, 1, 4));
    SHOW(cudaMemcpy(host, y, sizeof host, cudaMemcpyDefault));
    SHOW(cudaMemcpyFromSymbol(&count, total, sizeof count));
    printf("%d %d %d %d, total %d\n", host[0], host[1], host[2], host[3], count);

    fail<<<1, 2048>>>(1);
    SHOW(cudaGetLastError());
    fail<<<0, 1>>>(1);
    SHOW(cudaGetLastError());
    fail<<<1, 1, 50000>>>(1);
    SHOW(cudaGetLastError());

    SHOW(cudaFree(y + 1));
    SHOW(cudaFree(y));
    SHOW(cudaFree(y));
    SHOW(cudaFree(host));
    SHOW(cudaFree(nullptr));
    SHOW(cudaMemcpy(host, y, 4, cudaMemcpyDeviceToHost));
    SHOW(cudaGetLastError());

    SHOW(cudaDeviceReset());
    SHOW(cudaMemcpyFromSymbol(&count, total, sizeof count));
    printf("total %d\n", count);

    fail<<<1, 1>>>(0);
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaGetLastError());
    SHOW(cudaGetLastError());
    SHOW(cudaMalloc(&y, 4));
    SHOW(cudaDeviceSynchronize());
}

// A fault sticks to its process, so the argument says which to make.
#include "show.cuh"

#include <cooperative_groups.h>
#include <string>

__global__ void store(int* x) {
    *x = 1;
}

__global__ void stop() {
    __trap();
}

__global__ void waitForGrid() {
    cooperative_groups::this_grid().sync();
}

int main(int, char** arguments) {
    const std::string fault = arguments[1];
    int value = 0, *x = onDevice<int>({1, 2});
    cudaStream_t stream;
    if (fault == "trap")
        stop<<<1, 1>>>();
    else if (fault == "grid")
        waitForGrid<<<2, 32>>>();
    else if (fault == "misaligned")
        store<<<1, 1>>>(reinterpret_cast<int*>(reinterpret_cast<char*>(x) + 1));
    else
        store<<<1, 1>>>(fault == "null" ? nullptr : x + (size_t(1) << 34));
    printf("%s\n", fault.c_str());
    SHOW(cudaMemcpy(&value, x, 4, cudaMemcpyDeviceToHost));
    SHOW(cudaGetLastError());
    SHOW(cudaGetLastError());
    SHOW(cudaStreamCreate(&stream));
    SHOW(cudaGetDevice(&value));
    SHOW(cudaFree(x));
}

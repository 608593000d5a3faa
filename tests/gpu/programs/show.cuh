// Each program here with a .txt file beside it prints what one part of the CUDA runtime answers. That file is its
// output on an H100 or an H200, with CUDA 13.0.
#pragma once

#include <stdio.h>

#include <vector>

#define SHOW(...) show(#__VA_ARGS__, __VA_ARGS__)

inline void show(const char* call, cudaError_t error) {
    printf("%s: %s, %s\n", call, cudaGetErrorName(error), cudaGetErrorString(error));
}

/// From memory of any kind.
template <typename T>
void showValues(const char* label, const T* values, int count) {
    std::vector<T> host(count);
    const cudaError_t error = cudaMemcpy(host.data(), values, count * sizeof(T), cudaMemcpyDefault);
    printf("%s:%s", label, error == cudaSuccess ? "" : cudaGetErrorName(error));
    for (const T& value : host)
        printf(" %.7g", static_cast<double>(value));
    printf("\n");
}

template <typename T>
T* onDevice(const std::vector<T>& values) {
    T* pointer = nullptr;
    cudaMalloc(&pointer, values.size() * sizeof(T));
    cudaMemcpy(pointer, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
    return pointer;
}

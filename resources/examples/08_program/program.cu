// A kernel of a program
// One kernel of a file with main(). Its own launch fills in the form.

#include <iostream>
#include <vector>

// y = 1 + x + x^2 + ... + x^DEGREE, by Horner's rule.
template <typename T, int DEGREE>
__global__ void series(int n, const T* x, T* y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        T sum = 1;
        for (int k = 0; k < DEGREE; ++k)
            sum = sum * x[i] + 1;
        y[i] = sum;
    }
}

int main() {
    const int n = 100000;
    const size_t bytes = n * sizeof(float);
    std::vector<float> values(n, 0.5f);

    float *x, *y;
    cudaMalloc(&x, bytes);
    cudaMalloc(&y, bytes);
    cudaMemcpy(x, values.data(), bytes, cudaMemcpyHostToDevice);

    const int threads = 128;
    series<float, 4><<<(n + threads - 1) / threads, threads>>>(n, x, y);

    cudaMemcpy(values.data(), y, bytes, cudaMemcpyDeviceToHost);
    std::cout << "y[0] = " << values[0] << std::endl;
    cudaFree(x);
    cudaFree(y);
}

// Try this:
//  - Change the 4 in the launch to 8, and watch the PTX grow as you type.
//  - Change n or threads in main(). The Launch form follows.
//  - Set Live to Run, open Buffers, and edit the kernel.

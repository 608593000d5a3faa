// A whole program
// An ordinary .cu file with main(), whose launches open as projects.

#include <cstdio>
#include <cstdlib>
#include <vector>

// Strikes out the multiples of `prime`, from its square on.
__global__ void strike(int n, int prime, char* isPrime) {
    int i = prime * (prime + blockIdx.x * blockDim.x + threadIdx.x);
    if (i < n)
        isPrime[i] = 0;
}

__global__ void count(int n, const char* isPrime, int* total) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= 2 && i < n && isPrime[i])
        atomicAdd(total, 1);
}

int main(int argc, char** argv) {
    const int n = argc > 1 ? atoi(argv[1]) : 1000;
    if (n < 2 || n > 100000000) {
        fprintf(stderr, "Give a limit from 2 to 100000000.\n");
        return 1;
    }

    char* isPrime;
    int* total;
    cudaMalloc(&isPrime, n);
    cudaMalloc(&total, sizeof(int));
    cudaMemset(isPrime, 1, n);
    cudaMemset(total, 0, sizeof(int));

    const int threads = 128;
    std::vector<bool> isStruck(10000);
    for (int prime = 2; prime * prime < n; ++prime) {
        if (isStruck[prime])
            continue;
        for (int i = prime * prime; i < 10000; i += prime)
            isStruck[i] = true;
        strike<<<n / prime / threads + 1, threads>>>(n, prime, isPrime);
    }
    count<<<(n + threads - 1) / threads, threads>>>(n, isPrime, total);

    int primes = 0;
    cudaMemcpy(&primes, total, sizeof(int), cudaMemcpyDeviceToHost);
    printf("There are %d primes below %d.\n", primes, n);
    cudaFree(isPrime);
    cudaFree(total);
}

// Try this:
//  - Type 1000000 under Arguments, and run it again.
//  - Open the third launch, run that, and see in Buffers what the first two left.
//  - Take away the second cudaMemset, and press Check.

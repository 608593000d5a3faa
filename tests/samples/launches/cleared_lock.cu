// Correct: the host clears the mutex.
__global__ void count(int* mutex, volatile int* total) {
    while (atomicCAS(mutex, 0, 1) != 0) {}
    __threadfence(); *total = *total + 1; __threadfence();
    atomicExch(mutex, 0);
}
int main() {
    int *m, *t; cudaMalloc(&m, sizeof(int)); cudaMalloc(&t, sizeof(int));
    cudaMemset(m, 0, sizeof(int)); cudaMemset(t, 0, sizeof(int));
    count<<<4, 1>>>(m, t); cudaDeviceSynchronize();
}

#include "show.cuh"

__global__ void add(int* x, int amount) {
    x[threadIdx.x] += amount;
}

__global__ void say(int number) {
    printf("kernel %d\n", number);
}

void CUDART_CB hostFunction(void* data) {
    printf("host function sees %d\n", *static_cast<int*>(data));
}

void CUDART_CB callback(cudaStream_t, cudaError_t status, void* data) {
    printf("callback: %s, %d\n", cudaGetErrorName(status), *static_cast<int*>(data));
}

int main() {
    cudaStream_t first, second;
    cudaEvent_t start, end, untimed, unused;
    int least, greatest, priority, *pinned, *x = onDevice<int>({1, 2, 3, 4});
    unsigned flags;
    float milliseconds = -1;
    SHOW(cudaMallocHost(&pinned, 16));
    SHOW(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    SHOW(cudaStreamCreate(&first));
    SHOW(cudaStreamCreateWithFlags(&second, 77));
    SHOW(cudaStreamCreateWithPriority(&second, cudaStreamNonBlocking, -99));
    SHOW(cudaStreamGetPriority(second, &priority));
    SHOW(cudaStreamGetFlags(second, &flags));
    printf("%d %d %d %u\n", least, greatest, priority, flags);
    SHOW(cudaEventCreate(&start));
    SHOW(cudaEventCreate(&unused));
    SHOW(cudaEventCreateWithFlags(&end, cudaEventBlockingSync));
    SHOW(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
    SHOW(cudaEventQuery(unused));
    SHOW(cudaEventSynchronize(unused));

    cudaEventRecord(start, first);
    add<<<1, 4, 0, first>>>(x, 10);
    cudaEventRecord(untimed, first);
    cudaStreamWaitEvent(second, untimed);
    add<<<1, 4, 0, second>>>(x, 100);
    cudaMemcpyAsync(pinned, x, 16, cudaMemcpyDeviceToHost, second);
    cudaLaunchHostFunc(second, hostFunction, pinned);
    cudaStreamAddCallback(second, callback, pinned + 3, 0);
    cudaEventRecord(end, second);
    SHOW(cudaEventSynchronize(end));
    SHOW(cudaStreamQuery(second));
    SHOW(cudaEventElapsedTime(&milliseconds, start, end));
    printf("%d %d\n", milliseconds > 0, pinned[1]);
    SHOW(cudaEventElapsedTime(&milliseconds, start, untimed));
    SHOW(cudaEventElapsedTime(&milliseconds, start, unused));
    SHOW(cudaGetLastError());

    say<<<1, 1>>>(1);
    printf("after the launch\n");
    showValues("x", x, 4);
    say<<<1, 1, 0, first>>>(2);
    SHOW(cudaStreamSynchronize(first));
    say<<<1, 1, 0, cudaStreamPerThread>>>(3);
    SHOW(cudaStreamSynchronize(cudaStreamPerThread));
    SHOW(cudaStreamDestroy(first));
    SHOW(cudaEventDestroy(start));
    SHOW(cudaStreamDestroy(nullptr));
    SHOW(cudaEventRecord(nullptr));
    say<<<1, 1>>>(4);
    SHOW(cudaDeviceReset());
}

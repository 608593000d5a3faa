// SimulatorCommandTest names these lines by number.
__global__ void count(int* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = 3 * i;
    if (i == 1) printf("thread %d\n", i);
}

__global__ void racy(int* out) {
    __shared__ int slots[64];
    slots[threadIdx.x] = threadIdx.x;
    out[threadIdx.x] = slots[63 - threadIdx.x];
}

__global__ void columns(const float* in, float* out) {
    __shared__ float tile[32][32];
    tile[threadIdx.y][threadIdx.x] = in[threadIdx.y * 32 + threadIdx.x];
    __syncthreads();
    float value = tile[threadIdx.x][threadIdx.y];
    out[blockIdx.x * 1024 + threadIdx.x * 32 + threadIdx.y] = value;
}

__global__ void lastBlockSpins(volatile int* out) {
    for (int turn = 0; blockIdx.x == gridDim.x - 1 && out[0] == 0; ++turn) out[1] = turn;
}

__global__ void readsCounter(float* out) {
    asm volatile("mov.u32 %0, %pm3;" : "=r"(*reinterpret_cast<int*>(out)));
}

// The fake driver fails a kernel of this name.
extern "C" __global__ void faults(char* out) {}

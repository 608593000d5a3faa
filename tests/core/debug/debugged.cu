// The debugger's tests find a line by the word in its comment.
#include <cuda_fp16.h>

struct Range {
    float low, high;
};

template <typename T>
__device__ __forceinline__ T twice(T value) {
    T doubled = value + value; // doubles
    return doubled;
}

__device__ int factorial(int n) {
    if (n < 2)
        return 1; // bottoms
    return n * factorial(n - 1);
}

__global__ void types(const float* in, float* out, int count) { // starts
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    const float* mine = in + 17; // points
    Range range{in[i], in[i] + 0.5f}; // ranges
    int3 corner = make_int3(1, 2, i); // corners
    __half narrow = __float2half(1.5f); // narrows
    bool isOdd = i % 2 == 1; // tests
    short digits[3] = {7, 8, 9};
    digits[i % 3] = -1; // indexes
    count += 2; // bumps
    float large = twice(range.high); // calls
    int product = factorial(3); // recurses
    out[i] = *mine + large + corner.z + __half2float(narrow) + isOdd + digits[0] + product + count; // stores
}

__global__ void skips(int* out) {
    int total = 0;
    for (int k = 0; k < 9; ++k) {
        if (k == 1)
            continue;
        if (k == 3)
            break;
        total += 10 + k; // totals
    }
    out[threadIdx.x] = total;
}

__global__ void sum(const int* in, int* out) {
    __shared__ int tile[2][32];
    int t = threadIdx.x;
    tile[t / 32][t % 32] = in[blockIdx.x * 64 + t]; // fills
    __syncthreads(); // waits
    if (t >= 32)
        return;
    int value = tile[0][t] + tile[1][t]; // pairs
    for (int reach = 16; reach > 0; reach /= 2) {
        int other = __shfl_down_sync(~0U, value, reach); // shuffles
        value += other; // adds
    }
    if (t == 0) {
        out[blockIdx.x] = value; // ends
        printf("block %d has %d\n", blockIdx.x, value); // prints
    }
}

__global__ void spread(const int* in, int* out) {
    out[4 + threadIdx.x] = out[threadIdx.x % 4] + 1; // spreads
}

__global__ void nans(const float* in, float* out) {
    __shared__ float tile[32];
    float ratio = in[threadIdx.x] / in[threadIdx.x]; // divides
    tile[threadIdx.x] = ratio;
    __syncthreads();
    out[threadIdx.x] = tile[31 - threadIdx.x] + 1;
}

__global__ void races(int* out) {
    int slot = threadIdx.x == 40 && blockIdx.x == 2 ? 5 : blockIdx.x * 64 + threadIdx.x;
    out[slot] = blockIdx.x + 1; // races
}

__global__ void unset(int* out) {
    int never;
    if (out[0] == 77)
        never = 1;
    out[threadIdx.x + 1] = never + 5;
}

#if __CUDA_ARCH__ >= 900
__global__ void __cluster_dims__(2) fetches(const int* in, int* out) {
    __shared__ alignas(16) int tile[8];
    __shared__ unsigned long long state;
    const unsigned barrier = __cvta_generic_to_shared(&state), target = __cvta_generic_to_shared(tile);
    asm volatile("mbarrier.init.shared.b64 [%0], 1; mbarrier.arrive.expect_tx.shared.b64 _, [%0], 16;" ::"r"(barrier));
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 16, [%2];"
                 ::"r"(target), "l"(in), "r"(barrier) : "memory");
    asm volatile("{ .reg .pred p; L: mbarrier.try_wait.parity.shared.b64 p, [%0], 0; @!p bra L; }" ::"r"(barrier) : "memory");
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
    *(int*)__cluster_map_shared_rank(&tile[4], (blockIdx.x + 1) % 2) = 100 + blockIdx.x;
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); // meets
    out[blockIdx.x] = tile[3] + tile[4]; // joins
}
#endif

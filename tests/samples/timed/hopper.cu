// The cycles of sm_90's asynchronous units, from which core/predict takes its constants.
//     nvcc -gencode arch=compute_90a,code=sm_90a hopper.cu -o hopper && ./hopper > hopper.txt
#include <cstdio>
#include <initializer_list>

constexpr int rounds = 256;

__device__ unsigned sharedAddress(const void* place) {
    return static_cast<unsigned>(__cvta_generic_to_shared(place));
}

__global__ void __cluster_dims__(2) clusterBarrier(long long* cycles) {
    const long long start = clock64();
    for (int round = 0; round < rounds; ++round)
        asm volatile("barrier.cluster.arrive.relaxed.aligned; barrier.cluster.wait.aligned;");
    *cycles = clock64() - start;
}

// Both take what L2 holds, each time after the former has come.
__global__ void plainLoad(const unsigned* zeros, long long* cycles) {
    unsigned index = 0;
    const long long start = clock64();
    for (int round = 0; round < rounds; ++round)
        index = __ldcg(zeros + round * 1024 + index);
    *cycles = clock64() - start + index;
}

__global__ void bulkLoad(const unsigned* zeros, unsigned bytes, long long* cycles) {
    __shared__ alignas(128) char tile[32768];
    __shared__ unsigned long long state;
    const unsigned barrier = sharedAddress(&state);
    asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(barrier));
    const long long start = clock64();
    for (int round = 0; round < rounds; ++round) {
        asm volatile("{ .reg .pred done;"
                     "mbarrier.arrive.expect_tx.shared.b64 _, [%0], %3;"
                     "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%1], [%2], %3, [%0];"
                     "again: mbarrier.try_wait.parity.shared.b64 done, [%0], %4; @!done bra again; }" ::"r"(barrier),
                     "r"(sharedAddress(tile)), "l"(zeros + round * 1024), "r"(bytes), "r"(round % 2)
                     : "memory");
    }
    *cycles = clock64() - start;
}

// Every block takes tiles of 16 KiB from L2, four at a time. `sharers` neighbours take the same ones.
__global__ void bulkStream(const char* tiles, unsigned sharers, long long* cycles) {
    extern __shared__ __align__(128) char stages[];
    __shared__ unsigned long long states[4];
    for (auto& state : states)
        asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(sharedAddress(&state)));
    const long long start = clock64();
    for (int round = 0; round < rounds + 4; ++round) {
        const unsigned barrier = sharedAddress(&states[round % 4]);
        if (round >= 4)
            asm volatile("{ .reg .pred done; again: mbarrier.try_wait.parity.shared.b64 done, [%0], %1; @!done bra again; }"
                         ::"r"(barrier), "r"((round / 4 - 1) % 2) : "memory");
        if (round < rounds)
            asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 16384;"
                         "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%1], [%2], 16384, [%0];"
                         ::"r"(barrier), "r"(sharedAddress(stages) + round % 4 * 16384),
                         "l"(tiles + (blockIdx.x / sharers * 7 + round) % 1024 * 16384) : "memory");
    }
    atomicMax(cycles, clock64() - start);
}

#define EIGHT(d, at) "+f"(d[at]), "+f"(d[at + 1]), "+f"(d[at + 2]), "+f"(d[at + 3]), \
                     "+f"(d[at + 4]), "+f"(d[at + 5]), "+f"(d[at + 6]), "+f"(d[at + 7])

// Groups of 64 x 64 x 16 products, with a wait after each group.
template <int products>
__global__ void productGroups(long long* cycles) {
    __shared__ alignas(1024) char tile[8192];
    const unsigned long long descriptor = sharedAddress(tile) / 16 | 64ULL << 32 | 1ULL << 62;
    float sums[32] = {};
    const long long start = clock64();
#pragma unroll 1
    for (int round = 0; round < rounds; ++round) {
        asm volatile("wgmma.fence.sync.aligned;");
        for (int product = 0; product < products; ++product)
            asm volatile("wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 "
                         "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19,"
                         " %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31}, %32, %32, 1, 1, 1, 0, 0;"
                         : EIGHT(sums, 0), EIGHT(sums, 8), EIGHT(sums, 16), EIGHT(sums, 24)
                         : "l"(descriptor));
        asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory");
    }
    *cycles = clock64() - start + (sums[0] == 0.125F);
}

int main() {
    long long* cycles;
    unsigned* zeros;
    cudaMalloc(&cycles, sizeof *cycles);
    cudaMalloc(&zeros, 16 << 20);
    cudaMemset(zeros, 0, 16 << 20);
    const auto show = [&](const char* name, auto launch) {
        launch();
        launch();
        long long total = 0;
        const cudaError_t error = cudaMemcpy(&total, cycles, sizeof total, cudaMemcpyDeviceToHost);
        printf("%s: %.1f%s\n", name, static_cast<double>(total) / rounds, error != cudaSuccess ? " failed" : "");
    };
    show("cluster barrier", [&] { clusterBarrier<<<2, 32>>>(cycles); });
    show("plain load", [&] { plainLoad<<<1, 1>>>(zeros, cycles); });
    show("bulk load of 16 bytes", [&] { bulkLoad<<<1, 1>>>(zeros, 16, cycles); });
    show("bulk load of 32 KiB", [&] { bulkLoad<<<1, 1>>>(zeros, 32768, cycles); });
    cudaFuncSetAttribute(bulkStream, cudaFuncAttributeMaxDynamicSharedMemorySize, 200 << 10);
    for (const unsigned sharers : {1, 16}) {
        show(sharers == 1 ? "16 KiB for each of 128 blocks" : "the same, 16 blocks alike", [&] {
            cudaMemset(cycles, 0, sizeof *cycles);
            bulkStream<<<128, 1, 200 << 10>>>(reinterpret_cast<char*>(zeros), sharers, cycles);
        });
    }
    show("1 product", [&] { productGroups<1><<<1, 128>>>(cycles); });
    show("9 products", [&] { productGroups<9><<<1, 128>>>(cycles); });
}

// Matrix ladder
// Six matrix products, from naive to a Hopper pipeline. A GPU times each step.
#include <cuda.h>
#include <cuda_fp16.h>
#include <mma.h>

// Each computes c = a * b for square matrices whose side n is a multiple of 128.

// 1. A thread for each element. The threads of a warp take different rows, so their reads lie far apart.
__global__ void naive(int n, const half* a, const half* b, float* c1) {
    int row = blockIdx.x * 16 + threadIdx.x, column = blockIdx.y * 16 + threadIdx.y;
    float sum = 0;
    for (int k = 0; k < n; ++k)
        sum += float(a[row * n + k]) * float(b[k * n + column]);
    c1[row * n + column] = sum;
}

// 2. The same, with neighbouring threads on neighbouring columns.
__global__ void coalesced(int n, const half* a, const half* b, float* c2) {
    int row = blockIdx.y * 8 + threadIdx.y, column = blockIdx.x * 32 + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < n; ++k)
        sum += float(a[row * n + k]) * float(b[k * n + column]);
    c2[row * n + column] = sum;
}

// A block of 16 x 16 threads works from tiles in shared memory, and each thread computes Each x Each elements.
template <int Each> __device__ void fromTiles(int n, const half* a, const half* b, float* c) {
    __shared__ float aTile[16 * Each][16], bTile[16][16 * Each];
    int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * 16 * Each, left = blockIdx.x * 16 * Each;
    float sums[Each][Each] = {};
    for (int start = 0; start < n; start += 16) {
        for (int i = 0; i < Each; ++i) {
            aTile[16 * i + y][x] = a[(top + 16 * i + y) * n + start + x];
            bTile[y][16 * i + x] = b[(start + y) * n + left + 16 * i + x];
        }
        __syncthreads();
        for (int k = 0; k < 16; ++k)
            for (int i = 0; i < Each; ++i)
                for (int j = 0; j < Each; ++j)
                    sums[i][j] += aTile[16 * i + y][k] * bTile[k][16 * j + x];
        __syncthreads();
    }
    for (int i = 0; i < Each; ++i)
        for (int j = 0; j < Each; ++j)
            c[(top + 16 * i + y) * n + left + 16 * j + x] = sums[i][j];
}

// 3. A value from global memory serves 16 products.
__global__ void sharedTiles(int n, const half* a, const half* b, float* c3) { fromTiles<1>(n, a, b, c3); }

// 4. A value from shared memory serves 4 products, in registers.
__global__ void registerTiles(int n, const half* a, const half* b, float* c4) { fromTiles<4>(n, a, b, c4); }

// Each of a block's 2 x 2 warps computes 64 x 64 elements.
__device__ void inWarps(int n, const half* a, const half* b, float* c) {
    int top = blockIdx.y * 128 + threadIdx.z * 64, left = blockIdx.x * 128 + threadIdx.y * 64;
#if __CUDA_ARCH__ >= 700
    using namespace nvcuda;
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> aTiles[4];
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> bTiles[4];
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[16];
    for (auto& sum : sums)
        wmma::fill_fragment(sum, 0.0f);
    for (int k = 0; k < n; k += 16) {
#pragma unroll
        for (int i = 0; i < 4; ++i) {
            wmma::load_matrix_sync(aTiles[i], a + (top + 16 * i) * n + k, n);
            wmma::load_matrix_sync(bTiles[i], b + k * n + left + 16 * i, n);
        }
#pragma unroll
        for (int i = 0; i < 16; ++i)
            wmma::mma_sync(sums[i], aTiles[i / 4], bTiles[i % 4], sums[i]);
    }
#pragma unroll
    for (int i = 0; i < 16; ++i)
        wmma::store_matrix_sync(c + (top + i / 4 * 16) * n + left + i % 4 * 16, sums[i], n, wmma::mem_row_major);
#else // A GPU before Volta has no tensor cores.
    for (int i = threadIdx.x; i < 64 * 64; i += 32) {
        int row = top + i / 64, column = left + i % 64;
        float sum = 0;
        for (int k = 0; k < n; ++k)
            sum += float(a[row * n + k]) * float(b[k * n + column]);
        c[row * n + column] = sum;
    }
#endif
}

// 5. The tensor cores multiply 16 x 16 pieces.
__global__ void tensorCores(int n, const half* a, const half* b, float* c5) { inWarps(n, a, b, c5); }

#if __CUDA_ARCH__ == 900
// A stage has 128 x 32 elements of a, and 32 x 128 of b in two halves.
constexpr unsigned stages = 3, aBytes = 8192, bHalfBytes = 4096, stageBytes = aBytes + 2 * bHalfBytes;

__device__ void fetch(unsigned target, const CUtensorMap& map, int column, int row, unsigned barrier) {
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1, {%2, %3}], [%4];" ::"r"(target), "l"(&map), "r"(column), "r"(row), "r"(barrier) : "memory");
}

__device__ void waitFor(unsigned barrier, unsigned parity) {
    asm volatile("{ .reg .pred done; again: mbarrier.try_wait.parity.shared.b64 done, [%0], %1; @!done bra again; }"
                 ::"r"(barrier), "r"(parity) : "memory");
}

// Tells the tensor cores where a factor lies. Its rows are swizzled in groups of 8.
__device__ unsigned long long describe(unsigned address, unsigned long long rowBytes) {
    return address / 16 | bHalfBytes / 16 << 16 | 8 * rowBytes / 16 << 32 | 128 / rowBytes << 62;
}

#define FOUR(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define SIXTEEN(i) FOUR(i), FOUR(i + 4), FOUR(i + 8), FOUR(i + 12)
// Starts to add 64 x 16 elements of a times 16 x 128 of b to the sums of all 128 threads.
__device__ void startProduct(float (&sums)[64], unsigned long long left, unsigned long long right) {
    asm volatile("wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
                 "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
                 "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
                 "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "
                 "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
                 "}, %64, %65, 1, 1, 1, 0, 1;"
                 : SIXTEEN(0), SIXTEEN(16), SIXTEEN(32), SIXTEEN(48) : "l"(left), "l"(right));
}
#endif

// 6. On Hopper, one thread has whole tiles fetched ahead, and the tensor cores read them from shared memory.
// Other GPUs repeat step 5.
__global__ void hopper(int n, const half* a, const half* b, const __grid_constant__ CUtensorMap aMap,
                       const __grid_constant__ CUtensorMap bMap, float* c6) {
#if __CUDA_ARCH__ == 900
    extern __shared__ __align__(1024) char tiles[];
    __shared__ unsigned long long full[stages];
    int thread = threadIdx.x + 32 * (threadIdx.y + 2 * threadIdx.z), top = blockIdx.y * 128, left = blockIdx.x * 128;
    auto stageOf = [&](int turn) { return unsigned(__cvta_generic_to_shared(tiles)) + turn % stages * stageBytes; };
    auto barrierOf = [&](int turn) { return unsigned(__cvta_generic_to_shared(&full[turn % stages])); };
    auto fill = [&](int turn) {
        asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(barrierOf(turn)), "n"(stageBytes));
        fetch(stageOf(turn), aMap, 32 * turn, top, barrierOf(turn));
        for (int side = 0; side < 2; ++side)
            fetch(stageOf(turn) + aBytes + side * bHalfBytes, bMap, left + 64 * side, 32 * turn, barrierOf(turn));
    };
    for (int turn = 0; turn < stages && thread == 0; ++turn) {
        asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(barrierOf(turn)) : "memory");
        fill(turn);
    }
    __syncthreads();

    float sums[2][64] = {};
    for (int turn = 0; turn < n / 32; ++turn) {
        waitFor(barrierOf(turn), turn / stages % 2);
        asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
        for (int i = 0; i < 4; ++i)
            startProduct(sums[i % 2], describe(stageOf(turn) + i % 2 * aBytes / 2 + i / 2 * 32, 64),
                         describe(stageOf(turn) + aBytes + i / 2 * bHalfBytes / 2, 128));
        asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory");
        __syncthreads(); // No warp reads the stage any more.
        if (thread == 0 && turn + stages < n / 32)
            fill(turn + stages);
    }
#pragma unroll
    for (int i = 0; i < 128; i += 2) {
        int row = top + i / 64 * 64 + thread / 32 * 16 + i % 4 * 4 + thread % 32 / 4;
        int column = left + i % 64 / 4 * 8 + thread % 4 * 2;
        *(float2*)&c6[row * n + column] = {sums[i / 64][i % 64], sums[i / 64][i % 64 + 1]};
    }
#else
    inWarps(n, a, b, c6);
#endif
}

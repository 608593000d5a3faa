// Matrix ladder
// Five matrix products, from naive to tensor cores. A GPU times each step.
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

// 5. Each of a block's 2 x 2 warps computes 64 x 64 elements on the tensor cores.
__global__ void tensorCores(int n, const half* a, const half* b, float* c5) {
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
        wmma::store_matrix_sync(c5 + (top + i / 4 * 16) * n + left + i % 4 * 16, sums[i], n, wmma::mem_row_major);
#else // A GPU before Volta has no tensor cores.
    for (int i = threadIdx.x; i < 64 * 64; i += 32) {
        int row = top + i / 64, column = left + i % 64;
        float sum = 0;
        for (int k = 0; k < n; ++k)
            sum += float(a[row * n + k]) * float(b[k * n + column]);
        c5[row * n + column] = sum;
    }
#endif
}

// Matrix products, stencils and filters.
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>
#define COLUMN (blockIdx.x * blockDim.x + threadIdx.x)
#define ROW (blockIdx.y * blockDim.y + threadIdx.y)

//> small: plainProduct | n/16, n/16 | 16, 16 | n=128; a=rand(n, n); b=rand(n, n); c=zeros(n, n)
//> medium: plainProduct | n/16, n/16 | 16, 16 | n=1024; a=rand(n, n); b=rand(n, n); c=zeros(n, n)
//> wide blocks: plainProduct | n/32, n/32 | 32, 32 | n=2048; a=rand(n, n); b=rand(n, n); c=zeros(n, n)
__global__ void plainProduct(int n, const float* a, const float* b, float* c) {
    float sum = 0;
    for (int k = 0; k < n; ++k)
        sum += a[ROW * n + k] * b[k * n + COLUMN];
    c[ROW * n + COLUMN] = sum;
}

//> medium: crossedProduct | n/32, n/8 | 32, 8 | n=512; a=rand(n, n); b=rand(n, n); c=zeros(n, n)
//> odd size: crossedProduct | n/16, n/16 | 16, 16 | n=1008; a=rand(n, n); b=rand(n, n); c=zeros(n, n)
__global__ void crossedProduct(int n, const float* a, const float* b, float* c) {
    float sum = 0;
    for (int k = 0; k < n; ++k)
        sum += a[COLUMN * n + k] * b[k * n + ROW];
    c[COLUMN * n + ROW] = sum;
}

template <typename T, int Side>
__device__ void multiplyTiles(int n, const T* a, const T* b, T* c) {
    __shared__ T left[Side][Side], right[Side][Side];
    T sum = 0;
    for (int start = 0; start < n; start += Side) {
        left[threadIdx.y][threadIdx.x] = a[ROW * n + start + threadIdx.x];
        right[threadIdx.y][threadIdx.x] = b[(start + threadIdx.y) * n + COLUMN];
        __syncthreads();
        for (int k = 0; k < Side; ++k)
            sum += left[threadIdx.y][k] * right[k][threadIdx.x];
        __syncthreads();
    }
    c[ROW * n + COLUMN] = sum;
}

//> small: product16 | n/16, n/16 | 16, 16 | n=256; a=rand(n, n); b=rand(n, n); c=zeros(n, n)
//> medium: product16 | n/16, n/16 | 16, 16 | n=1024; a=rand(n, n); b=rand(n, n); c=zeros(n, n)
__global__ void product16(int n, const float* a, const float* b, float* c) {
    multiplyTiles<float, 16>(n, a, b, c);
}

//> medium: product32 | n/32, n/32 | 32, 32 | n=512; a=rand(n, n); b=rand(n, n); c=zeros(n, n)
//> large: product32 | n/32, n/32 | 32, 32 | n=2048; a=rand(n, n); b=rand(n, n); c=zeros(n, n)
__global__ void product32(int n, const float* a, const float* b, float* c) {
    multiplyTiles<float, 32>(n, a, b, c);
}

//> medium: doubleProduct | n/16, n/16 | 16, 16 | n=1024; a=rand(n, n); b=rand(n, n); c=zeros(n, n)
__global__ void doubleProduct(int n, const double* a, const double* b, double* c) {
    multiplyTiles<double, 16>(n, a, b, c);
}

/// Each of 256 threads makes Each × Each results.
template <int Each>
__device__ void multiplyInRegisters(int n, const float* a, const float* b, float* c) {
    constexpr int side = 16 * Each;
    __shared__ float left[8][side], right[8][side];
    int x = threadIdx.x % 16, y = threadIdx.x / 16;
    float sums[Each][Each] = {};
    for (int start = 0; start < n; start += 8) {
        for (int at = threadIdx.x; at < 8 * side; at += 256) {
            left[at % 8][at / 8] = a[(blockIdx.y * side + at / 8) * n + start + at % 8];
            right[at / side][at % side] = b[(start + at / side) * n + blockIdx.x * side + at % side];
        }
        __syncthreads();
        for (int k = 0; k < 8; ++k)
            for (int i = 0; i < Each; ++i)
                for (int j = 0; j < Each; ++j)
                    sums[i][j] += left[k][y * Each + i] * right[k][x * Each + j];
        __syncthreads();
    }
    for (int i = 0; i < Each; ++i)
        for (int j = 0; j < Each; ++j)
            c[(blockIdx.y * side + y * Each + i) * n + blockIdx.x * side + x * Each + j] = sums[i][j];
}

//> medium: product4x4 | n/64, n/64 | 256 | n=512; a=rand(n, n); b=rand(n, n); c=zeros(n, n)
//> large: product4x4 | n/64, n/64 | 256 | n=2048; a=rand(n, n); b=rand(n, n); c=zeros(n, n)
__global__ void product4x4(int n, const float* a, const float* b, float* c) {
    multiplyInRegisters<4>(n, a, b, c);
}

//> medium: product8x8 | n/128, n/128 | 256 | n=1024; a=rand(n, n); b=rand(n, n); c=zeros(n, n)
//> large: product8x8 | n/128, n/128 | 256 | n=4096; a=rand(n, n); b=rand(n, n); c=zeros(n, n)
__global__ void product8x8(int n, const float* a, const float* b, float* c) {
    multiplyInRegisters<8>(n, a, b, c);
}

using namespace nvcuda::wmma;

//> medium: plainTensorProduct | n/64, n/16 | 128 | n=1024; a=rand(n, n); b=rand(n, n); c=zeros(n, n)
//> large: plainTensorProduct | n/64, n/16 | 128 | n=2048; a=rand(n, n); b=rand(n, n); c=zeros(n, n)
__global__ void plainTensorProduct(int n, const half* a, const half* b, float* c) {
    int row = blockIdx.y * 16, column = COLUMN / 32 * 16;
    fragment<matrix_a, 16, 16, 16, half, row_major> left;
    fragment<matrix_b, 16, 16, 16, half, col_major> right;
    fragment<accumulator, 16, 16, 16, float> sums;
    fill_fragment(sums, 0);
    for (int k = 0; k < n; k += 16) {
        load_matrix_sync(left, a + row * n + k, n);
        load_matrix_sync(right, b + column * n + k, n);
        mma_sync(sums, left, right, sums);
    }
    store_matrix_sync(c + row * n + column, sums, n, mem_row_major);
}

//> medium: stagedTensorProduct | n/128, n/128 | 256 | n=1024; a=rand(n, n); b=rand(n, n); c=zeros(n, n)
//> large: stagedTensorProduct | n/128, n/128 | 256 | n=4096; a=rand(n, n); b=rand(n, n); c=zeros(n, n)
__global__ void stagedTensorProduct(int n, const half* a, const half* b, float* c) {
    __shared__ __align__(32) half left[2][128][40], right[2][128][40];
    int row = threadIdx.x / 64 * 32, column = threadIdx.x / 32 % 2 * 64;
    fragment<accumulator, 16, 16, 16, float> sums[2][4];
    for (auto& line : sums)
        for (auto& each : line)
            fill_fragment(each, 0);
    const auto fetch = [&](int start) {
        for (int at = threadIdx.x; at < 512 && start < n; at += 256) {
            int stage = start / 32 % 2, y = at / 4, x = at % 4 * 8;
            __pipeline_memcpy_async(&left[stage][y][x], &a[(blockIdx.y * 128 + y) * n + start + x], 16);
            __pipeline_memcpy_async(&right[stage][y][x], &b[(blockIdx.x * 128 + y) * n + start + x], 16);
        }
        __pipeline_commit();
    };
    fetch(0);
    for (int start = 0; start < n; start += 32) {
        fetch(start + 32);
        __pipeline_wait_prior(1);
        __syncthreads();
        for (int k = 0; k < 32; k += 16) {
            fragment<matrix_a, 16, 16, 16, half, row_major> lefts[2];
            fragment<matrix_b, 16, 16, 16, half, col_major> rights;
            for (int i = 0; i < 2; ++i)
                load_matrix_sync(lefts[i], &left[start / 32 % 2][row + 16 * i][k], 40);
            for (int j = 0; j < 4; ++j) {
                load_matrix_sync(rights, &right[start / 32 % 2][column + 16 * j][k], 40);
                for (int i = 0; i < 2; ++i)
                    mma_sync(sums[i][j], lefts[i], rights, sums[i][j]);
            }
        }
        __syncthreads();
    }
    for (int i = 0; i < 2; ++i)
        for (int j = 0; j < 4; ++j)
            store_matrix_sync(c + (blockIdx.y * 128 + row + 16 * i) * n + blockIdx.x * 128 + column + 16 * j,
                              sums[i][j], n, mem_row_major);
}

//> medium: rowTimesVector | n/64 | 64 | n=2048; a=rand(n, n); x=rand(n); y=zeros(n)
//> large: rowTimesVector | n/128 | 128 | n=8192; a=rand(n, n); x=rand(n); y=zeros(n)
__global__ void rowTimesVector(int n, const float* a, const float* x, float* y) {
    float sum = 0;
    for (int k = 0; k < n; ++k)
        sum += a[COLUMN * n + k] * x[k];
    y[COLUMN] = sum;
}

//> medium: warpTimesVector | n/4 | 128 | n=2048; a=rand(n, n); x=rand(n); y=zeros(n)
//> large: warpTimesVector | n/8 | 256 | n=8192; a=rand(n, n); x=rand(n); y=zeros(n)
__global__ void warpTimesVector(int n, const float* a, const float* x, float* y) {
    float sum = 0;
    for (int k = threadIdx.x % 32; k < n; k += 32)
        sum += a[COLUMN / 32 * n + k] * x[k];
    for (int reach = 16; reach > 0; reach /= 2)
        sum += __shfl_down_sync(~0U, sum, reach);
    if (threadIdx.x % 32 == 0)
        y[COLUMN / 32] = sum;
}

//> cached: sparseTimesVector | n/256 | 256 | n=1<<16; each=16; where=randint(0, n, n*each); values=rand(n*each); x=rand(n); y=zeros(n)
//> large: sparseTimesVector | n/256 | 256 | n=1<<20; each=16; where=randint(0, n, n*each); values=rand(n*each); x=rand(n); y=zeros(n)
__global__ void sparseTimesVector(int n, int each, const int* where, const float* values, const float* x, float* y) {
    float sum = 0;
    for (int k = 0; k < each; ++k)
        sum += values[k * n + COLUMN] * x[where[k * n + COLUMN]];
    y[COLUMN] = sum;
}

//> cached: fivePoints | n/32, n/8 | 32, 8 | n=1024; in=rand(n, n); out=zeros(n, n)
//> large: fivePoints | n/32, n/8 | 32, 8 | n=4096; in=rand(n, n); out=zeros(n, n)
//> tall blocks: fivePoints | n/4, n/64 | 4, 64 | n=4096; in=rand(n, n); out=zeros(n, n)
__global__ void fivePoints(int n, const float* in, float* out) {
    int x = COLUMN, y = ROW;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        out[y * n + x] =
            0.2f * (in[y * n + x] + in[y * n + x - 1] + in[y * n + x + 1] + in[(y - 1) * n + x] + in[(y + 1) * n + x]);
}

//> cached: sevenPoints | n/32, n/4, n/2 | 32, 4, 2 | n=96; in=rand(n*n*n); out=zeros(n*n*n)
//> large: sevenPoints | n/32, n/4, n/2 | 32, 4, 2 | n=256; in=rand(n*n*n); out=zeros(n*n*n)
__global__ void sevenPoints(int n, const double* in, double* out) {
    int x = COLUMN, y = ROW, z = blockIdx.z * blockDim.z + threadIdx.z, at = (z * n + y) * n + x;
    if (min(x, min(y, z)) > 0 && max(x, max(y, z)) < n - 1)
        out[at] = in[at - 1] + in[at + 1] + in[at - n] + in[at + n] + in[at - n * n] + in[at + n * n] - 6 * in[at];
}

//> narrow: boxBlur | n/16, n/16 | 16, 16 | n=2048; radius=1; in=rand(n, n); out=zeros(n, n)
//> wide: boxBlur | n/16, n/16 | 16, 16 | n=2048; radius=5; in=rand(n, n); out=zeros(n, n)
__global__ void boxBlur(int n, int radius, const float* in, float* out) {
    float sum = 0;
    for (int down = -radius; down <= radius; ++down)
        for (int across = -radius; across <= radius; ++across)
            sum += in[min(max(int(ROW) + down, 0), n - 1) * n + min(max(int(COLUMN) + across, 0), n - 1)];
    out[ROW * n + COLUMN] = sum / ((2 * radius + 1) * (2 * radius + 1));
}

__constant__ float taps[49];

//> cached: tiledFilter | n/16, n/16 | 16, 16 | n=1024; in=rand(n+6, n+6); out=zeros(n, n)
//> large: tiledFilter | n/16, n/16 | 16, 16 | n=4096; in=rand(n+6, n+6); out=zeros(n, n)
__global__ void tiledFilter(int n, const float* in, float* out) {
    __shared__ float tile[22][22];
    for (int at = threadIdx.y * 16 + threadIdx.x; at < 22 * 22; at += 256)
        tile[at / 22][at % 22] = in[(blockIdx.y * 16 + at / 22) * (n + 6) + blockIdx.x * 16 + at % 22];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 49; ++k)
        sum += taps[k] * tile[threadIdx.y + k / 7][threadIdx.x + k % 7];
    out[ROW * n + COLUMN] = sum;
}

//> short: lineFilter | n/256 | 256 | n=1<<24; length=9; in=rand(n+length); weights=rand(length); out=zeros(n)
//> long: lineFilter | n/256 | 256 | n=1<<20; length=255; in=rand(n+length); weights=rand(length); out=zeros(n)
__global__ void lineFilter(int n, int length, const float* in, const float* weights, float* out) {
    float sum = 0;
    for (int k = 0; k < length; ++k)
        sum += in[COLUMN + k] * weights[k];
    out[COLUMN] = sum;
}

//> medium: maxPool | n/32, n/8 | 32, 8 | n=2048; in=rand(2*n, 2*n); out=zeros(n, n)
__global__ void maxPool(int n, const float* in, float* out) {
    const float* corner = in + 4 * ROW * n + 2 * COLUMN;
    out[ROW * n + COLUMN] = fmaxf(fmaxf(corner[0], corner[1]), fmaxf(corner[2 * n], corner[2 * n + 1]));
}

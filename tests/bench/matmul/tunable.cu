// c = a * b for square matrices, whose side n is a multiple of every tile's.
// A block of THREADS_X by THREADS_Y threads computes a tile, and each thread ROWS by COLUMNS of its elements.
#ifndef THREADS_X
#define THREADS_X 16
#define THREADS_Y 16
#define ROWS 1
#define COLUMNS 1
#define DEPTH 16
#endif

extern "C" __global__ void tunable(int n, const float* a, const float* b, float* c) {
    constexpr int height = THREADS_Y * ROWS, width = THREADS_X * COLUMNS, threads = THREADS_X * THREADS_Y;
    __shared__ float aTile[height][DEPTH];
    __shared__ float bTile[DEPTH][width];
    const int x = threadIdx.x, y = threadIdx.y;
    const int top = blockIdx.y * height, left = blockIdx.x * width;
    float sums[ROWS][COLUMNS] = {};
    for (int start = 0; start < n; start += DEPTH) {
        for (int i = y * THREADS_X + x; i < height * DEPTH; i += threads)
            aTile[i / DEPTH][i % DEPTH] = a[(top + i / DEPTH) * n + start + i % DEPTH];
        for (int i = y * THREADS_X + x; i < DEPTH * width; i += threads)
            bTile[i / width][i % width] = b[(start + i / width) * n + left + i % width];
        __syncthreads();
#pragma unroll
        for (int k = 0; k < DEPTH; ++k)
#pragma unroll
            for (int row = 0; row < ROWS; ++row)
#pragma unroll
                for (int column = 0; column < COLUMNS; ++column)
                    sums[row][column] += aTile[y + row * THREADS_Y][k] * bTile[k][x + column * THREADS_X];
        __syncthreads();
    }
#pragma unroll
    for (int row = 0; row < ROWS; ++row)
#pragma unroll
        for (int column = 0; column < COLUMNS; ++column)
            c[(top + y + row * THREADS_Y) * n + left + x + column * THREADS_X] = sums[row][column];
}

constexpr int Tile = 32;

// Transposes a square matrix whose side is a multiple of 32.
// A block of 32 x 8 threads moves one tile, in four rounds.
__global__ void transpose(int n, const float* in, float* out) {
    __shared__ float tile[Tile][Tile + 1]; // The spare word spreads a column over all banks.
    int left = blockIdx.x * Tile;
    int top = blockIdx.y * Tile;
    int x = threadIdx.x;

    for (int y = threadIdx.y; y < Tile; y += 8)
        tile[y][x] = in[(top + y) * n + left + x];
    __syncthreads();
    for (int y = threadIdx.y; y < Tile; y += 8)
        out[(left + y) * n + top + x] = tile[x][y];
}

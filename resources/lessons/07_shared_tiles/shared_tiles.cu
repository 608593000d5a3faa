constexpr int Tile = 32;

// Transposes a square matrix whose side is a multiple of 32.
// A block of 32 x 8 threads moves one tile, in four rounds.
__global__ void transpose(int n, const float* in, float* out) {
    int left = blockIdx.x * Tile;
    int top = blockIdx.y * Tile;
    int x = threadIdx.x;

    for (int y = threadIdx.y; y < Tile; y += 8)
        out[(left + x) * n + top + y] = in[(top + y) * n + left + x];
}

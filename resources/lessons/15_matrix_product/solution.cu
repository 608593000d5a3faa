constexpr int Tile = 16;

// c = a * b, for square matrices whose side is a multiple of 16.
// A block of 16 x 16 threads makes one tile of c.
__global__ void matmul(int n, const float* a, const float* b, float* c) {
    __shared__ float aTile[Tile][Tile];
    __shared__ float bTile[Tile][Tile];
    int x = threadIdx.x;
    int y = threadIdx.y;
    int row = blockIdx.y * Tile + y;
    int column = blockIdx.x * Tile + x;

    float sum = 0.0f;
    for (int start = 0; start < n; start += Tile) {
        aTile[y][x] = a[row * n + start + x];
        bTile[y][x] = b[(start + y) * n + column];
        __syncthreads();
        for (int k = 0; k < Tile; ++k)
            sum += aTile[y][k] * bTile[k][x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

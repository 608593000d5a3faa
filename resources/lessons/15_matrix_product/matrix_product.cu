constexpr int Tile = 16;

// c = a * b, for square matrices whose side is a multiple of 16.
// A block of 16 x 16 threads makes one tile of c.
__global__ void matmul(int n, const float* a, const float* b, float* c) {
    int x = threadIdx.x;
    int y = threadIdx.y;
    int row = blockIdx.y * Tile + y;
    int column = blockIdx.x * Tile + x;

    float sum = 0.0f;
    for (int k = 0; k < n; ++k)
        sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

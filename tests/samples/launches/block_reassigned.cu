// Correct with its 32 x 8 block. The dim3 is assigned again later.
__global__ void viaTile(const int* in, int* out, int rows, int cols) {
    __shared__ int tile[32][33];
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
    for (int j = 0; j < 32; j += 8) if (x < cols && y + j < rows) tile[threadIdx.y + j][threadIdx.x] = in[(y + j) * cols + x];
    __syncthreads();
    for (int j = 0; j < 32; j += 8) if (x < cols && y + j < rows) out[(y + j) * cols + x] = tile[threadIdx.y + j][threadIdx.x];
}
void go(const int* in, int* out, int rows, int cols) {
    dim3 block(32, 8);
    viaTile<<<dim3((cols + 31) / 32, (rows + 31) / 32), block>>>(in, out, rows, cols);
    block = dim3(256);
}

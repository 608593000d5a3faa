// Brightens a square picture of side n.
__global__ void brighten(int n, const float* in, float* out) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    int column = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < n && column < n)
        out[row * n + column] = 1.5f * in[row * n + column];
}

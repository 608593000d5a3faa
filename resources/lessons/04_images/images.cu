// Mirrors a grey picture from left to right.
__global__ void mirror(int width, int height, const float* in, float* out) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;

    int mirrored = width - 1 - x;
    out[y * height + x] = in[y * height + mirrored];
}

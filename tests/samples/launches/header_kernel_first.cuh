// A helper header with a kernel that the program never launches.
__global__ void paint(unsigned char* rgba, const float* level) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int at = x + y * blockDim.x * gridDim.x;
    for (int c = 0; c < 4; ++c)
        rgba[at * 4 + c] = 255 * level[at];
}

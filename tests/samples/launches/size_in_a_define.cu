// Correct for SIDE x SIDE arrays.
#define SIDE 1024
__global__ void negate(float* out, const float* in) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < SIDE && y < SIDE) out[y * SIDE + x] = -in[y * SIDE + x];
}

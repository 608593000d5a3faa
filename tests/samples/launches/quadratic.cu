// Correct, and its work grows with the square of the length.
__global__ void prefix(float* out, const float* in, int length) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < length; ++k) if (k <= i) sum += in[k];
    if (i < length) out[i] = sum;
}

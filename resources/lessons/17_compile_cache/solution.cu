// Multiplies a signal by a gain.
__global__ void amplify(int n, float gain, const float* in, float* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = gain * in[i];
}

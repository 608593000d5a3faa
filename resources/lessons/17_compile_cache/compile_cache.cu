#ifndef GAIN
#define GAIN 2
#endif

// Multiplies a signal by a gain.
__global__ void amplify(int n, const float* in, float* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = GAIN * in[i];
}

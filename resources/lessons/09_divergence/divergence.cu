// Gives the square root of each even element and the cube root of each odd one, by Newton's method.
// n is a multiple of the block's 256 threads.
__global__ void refine(int n, int rounds, const float* in, float* out) {
    int i = blockIdx.x * 256 + threadIdx.x;

    float value = in[i];
    float root = 1.0f;
    if (i % 2 == 0) {
        for (int round = 0; round < rounds; ++round)
            root = (root + value / root) * 0.5f;
    } else {
        for (int round = 0; round < rounds; ++round)
            root = (2.0f * root + value / (root * root)) * (1.0f / 3.0f);
    }
    out[i] = root;
}

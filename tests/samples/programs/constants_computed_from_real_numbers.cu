// Kernels: damp
const float gain = 1.25f;
const float loss = 1.0 / gain;
static const double twice = 2 * loss, half = loss / 2;
__constant__ float table[2] = {gain, loss};
__global__ void damp(float* v) { v[threadIdx.x] *= loss + twice + half + table[1]; }

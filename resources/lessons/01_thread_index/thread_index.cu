// Sets each element to the square of its index.
__global__ void squares(int n, int* out) {
    int i = threadIdx.x;
    out[i] = i * i;
}

#include <mma.h>
using namespace nvcuda;

// c = a * b, for square matrices whose side is a multiple of 16.
// A block is one warp, and makes one 16 x 16 tile of c.
__global__ void matmul(int n, const half* a, const half* b, float* c) {
    int top = blockIdx.y * 16;
    int left = blockIdx.x * 16;

    // wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> aTile;
    // wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> bTile;
    // wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;

    for (int element = threadIdx.x; element < 16 * 16; element += 32) {
        int row = top + element / 16;
        int column = left + element % 16;
        float total = 0.0f;
        for (int k = 0; k < n; ++k)
            total += float(a[row * n + k]) * float(b[k * n + column]);
        c[row * n + column] = total;
    }
}

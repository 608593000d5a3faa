#include <mma.h>
using namespace nvcuda;

// c = a * b, for square matrices whose side is a multiple of 16.
// A block is one warp, and makes one 16 x 16 tile of c.
__global__ void matmul(int n, const half* a, const half* b, float* c) {
    int top = blockIdx.y * 16;
    int left = blockIdx.x * 16;

    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> aTile;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> bTile;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;

    wmma::fill_fragment(sum, 0.0f);
    for (int k = 0; k < n; k += 16) {
        wmma::load_matrix_sync(aTile, a + top * n + k, n);
        wmma::load_matrix_sync(bTile, b + k * n + left, n);
        wmma::mma_sync(sum, aTile, bTile, sum);
    }
    wmma::store_matrix_sync(c + top * n + left, sum, n, wmma::mem_row_major);
}

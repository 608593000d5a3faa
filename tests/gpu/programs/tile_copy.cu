// Shows a box of a tensor as it lies in shared memory.
#include <cuda.h>
#include <cstdio>
#ifndef ROWS
#define ROWS 2
#endif

__device__ void show(const CUtensorMap* map, int column, int row, int* out) {
    __shared__ alignas(1024) int tile[8 * ROWS];
    __shared__ unsigned long long state;
    const unsigned barrier = __cvta_generic_to_shared(&state), target = __cvta_generic_to_shared(tile);
    asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;"
                 "mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(barrier), "n"(32 * ROWS) : "memory");
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];"
                 ::"r"(target), "l"(map), "r"(column), "r"(row), "r"(barrier) : "memory");
    asm volatile("{ .reg .pred p; L: mbarrier.try_wait.parity.shared.b64 p, [%0], 0; @!p bra L; }" ::"r"(barrier) : "memory");
    for (int i = 0; i < 16; ++i)
        out[i] = tile[8 * (ROWS - 2) + i];
}

__global__ void byValue(const __grid_constant__ CUtensorMap map, int column, int row, int* out) {
    show(&map, column, row, out);
}

__global__ void byPointer(const CUtensorMap* map, int column, int row, int* out) { show(map, column, row, out); }

#ifndef __CUDACC_RTC__
int main() {
    int values[8 * 16], *tensor, *out;
    for (int i = 0; i < 8 * 16; ++i)
        values[i] = i;
    cudaMalloc(&tensor, sizeof values);
    cudaMalloc(&out, 16 * sizeof(int));
    cudaMemcpy(tensor, values, sizeof values, cudaMemcpyHostToDevice);
    const cuuint64_t sizes[] = {16, 8}, stride = 64;
    const cuuint32_t box[] = {8, 2}, steps[] = {1, 1};
    CUtensorMap map, *stored;
    cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, tensor, sizes, &stride, box, steps,
                           CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE,
                           CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    cudaMalloc(&stored, sizeof map);
    cudaMemcpy(stored, &map, sizeof map, cudaMemcpyHostToDevice);
    byValue<<<1, 1>>>(map, 4, 1, out);
    byPointer<<<1, 1>>>(stored, 8, 7, out);
    cudaMemcpy(values, out, 16 * sizeof(int), cudaMemcpyDeviceToHost);
    printf("%d %d\n", values[0], values[8]);
}
#endif

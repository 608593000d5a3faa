#include "show.cuh"

#include <cublas_v2.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define SHOW_BLAS(...) printf("%.24s: %d\n", #__VA_ARGS__, __VA_ARGS__)

/// Small whole numbers, whose sums are exact in any order.
template <typename T>
T* matrix(int count, int step) {
    std::vector<T> values;
    for (int index = 0; index < count; ++index)
        values.push_back(T(float(index * step % 7 - 3)));
    return onDevice(values);
}

int main() {
    cublasHandle_t blas;
    const float two = 2, half = 0.5, zero = 0;
    const double three = 3, one = 1;
    float *a = matrix<float>(48, 2), *b = matrix<float>(48, 3), *c = matrix<float>(24, 5), result = 0;
    double *x = matrix<double>(12, 2), *y = matrix<double>(12, 3), *z = matrix<double>(12, 1), dot = 0;
    SHOW_BLAS(cublasCreate(&blas));
    for (int form = 0; form < 4; ++form) {
        SHOW_BLAS(cublasSgemm(blas, cublasOperation_t(form % 2), cublasOperation_t(form / 2), 2, 3, 4, &two, a, 5, b, 4,
                              &half, c, 3));
        showValues("sgemm", c, 9);
    }
    SHOW_BLAS(cublasDgemm(blas, CUBLAS_OP_T, CUBLAS_OP_N, 2, 2, 3, &three, x, 3, y, 3, &one, z, 2));
    showValues("dgemm", z, 4);
    SHOW_BLAS(cublasSgemmStridedBatched(blas, CUBLAS_OP_N, CUBLAS_OP_T, 2, 2, 3, &two, a, 2, 6, b, 2, 7, &zero, c, 2, 4, 3));
    showValues("strided", c, 12);
    SHOW_BLAS(cublasSgemmBatched(blas, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &two, onDevice<const float*>({a, a + 8}), 2,
                                 onDevice<const float*>({b + 4, b}), 2, &zero, onDevice<float*>({c + 4, c}), 2, 2));
    showValues("batched", c, 8);
    SHOW_BLAS(cublasGemmEx(blas, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 4, &two, matrix<__half>(8, 2), CUDA_R_16F, 2,
                           matrix<__half>(8, 3), CUDA_R_16F, 4, &zero, c, CUDA_R_32F, 2, CUBLAS_COMPUTE_32F,
                           CUBLAS_GEMM_DEFAULT));
    showValues("half", c, 4);
    __nv_bfloat16* brain = matrix<__nv_bfloat16>(4, 1);
    SHOW_BLAS(cublasGemmEx(blas, CUBLAS_OP_T, CUBLAS_OP_N, 2, 2, 4, &two, matrix<__nv_bfloat16>(8, 2), CUDA_R_16BF, 4,
                           matrix<__nv_bfloat16>(8, 3), CUDA_R_16BF, 4, &half, brain, CUDA_R_16BF, 2, CUBLAS_COMPUTE_32F,
                           CUBLAS_GEMM_DEFAULT));
    showValues("bfloat16", brain, 4);
    SHOW_BLAS(cublasSgemv(blas, CUBLAS_OP_T, 3, 4, &two, a, 4, b, 2, &half, c, -1));
    showValues("sgemv", c, 4);
    SHOW_BLAS(cublasDaxpy(blas, 4, &three, x, 2, z, 1));
    showValues("daxpy", z, 4);
    SHOW_BLAS(cublasDdot(blas, 12, x, 1, y, -1, &dot));
    SHOW_BLAS(cublasSasum(blas, 10, a, 1, &result));
    int largest = 0;
    SHOW_BLAS(cublasIsamax(blas, 5, b + 1, 1, &largest));
    printf("%g %g %d\n", dot, result, largest);
    SHOW_BLAS(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE));
    SHOW_BLAS(cublasSdot(blas, 9, a, 1, b, 1, c));
    SHOW_BLAS(cublasSscal(blas, 2, a, c + 1, 1));
    showValues("on the device", c, 3);
    SHOW_BLAS(cublasDestroy(blas));
}

#pragma once

// The part of cuBLAS's interface that Kernelpad provides on the simulator. A program gets this header only where its
// toolkit has none. The names and the numbers are cuBLAS's.

#include <cuda_fp16.h>
#include <cuda_runtime_api.h>
#include <library_types.h>

// NOLINTBEGIN(readability-identifier-naming, modernize-use-using)
typedef struct cublasContext* cublasHandle_t;

typedef enum {
    CUBLAS_STATUS_SUCCESS = 0,
    CUBLAS_STATUS_NOT_INITIALIZED = 1,
    CUBLAS_STATUS_ALLOC_FAILED = 3,
    CUBLAS_STATUS_INVALID_VALUE = 7,
    CUBLAS_STATUS_ARCH_MISMATCH = 8,
    CUBLAS_STATUS_MAPPING_ERROR = 11,
    CUBLAS_STATUS_EXECUTION_FAILED = 13,
    CUBLAS_STATUS_INTERNAL_ERROR = 14,
    CUBLAS_STATUS_NOT_SUPPORTED = 15,
    CUBLAS_STATUS_LICENSE_ERROR = 16
} cublasStatus_t;
typedef enum { CUBLAS_OP_N = 0, CUBLAS_OP_T = 1, CUBLAS_OP_C = 2 } cublasOperation_t;
typedef enum { CUBLAS_POINTER_MODE_HOST = 0, CUBLAS_POINTER_MODE_DEVICE = 1 } cublasPointerMode_t;
typedef enum { CUBLAS_GEMM_DEFAULT = -1, CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99 } cublasGemmAlgo_t;
typedef enum {
    CUBLAS_DEFAULT_MATH = 0,
    CUBLAS_TENSOR_OP_MATH = 1,
    CUBLAS_PEDANTIC_MATH = 2,
    CUBLAS_TF32_TENSOR_OP_MATH = 3
} cublasMath_t;
typedef enum {
    CUBLAS_COMPUTE_16F = 64,
    CUBLAS_COMPUTE_16F_PEDANTIC = 65,
    CUBLAS_COMPUTE_32F = 68,
    CUBLAS_COMPUTE_32F_PEDANTIC = 69,
    CUBLAS_COMPUTE_64F = 70,
    CUBLAS_COMPUTE_64F_PEDANTIC = 71,
    CUBLAS_COMPUTE_32I = 72,
    CUBLAS_COMPUTE_32I_PEDANTIC = 73,
    CUBLAS_COMPUTE_32F_FAST_16F = 74,
    CUBLAS_COMPUTE_32F_FAST_16BF = 75,
    CUBLAS_COMPUTE_32F_FAST_TF32 = 77
} cublasComputeType_t;

#define cublasCreate cublasCreate_v2
#define cublasDestroy cublasDestroy_v2
#define cublasSetStream cublasSetStream_v2
#define cublasGetStream cublasGetStream_v2
#define cublasSetPointerMode cublasSetPointerMode_v2
#define cublasGetPointerMode cublasGetPointerMode_v2
#define cublasSetWorkspace cublasSetWorkspace_v2
#define cublasSaxpy cublasSaxpy_v2
#define cublasDaxpy cublasDaxpy_v2
#define cublasSdot cublasSdot_v2
#define cublasDdot cublasDdot_v2
#define cublasSscal cublasSscal_v2
#define cublasDscal cublasDscal_v2
#define cublasScopy cublasScopy_v2
#define cublasDcopy cublasDcopy_v2
#define cublasSasum cublasSasum_v2
#define cublasDasum cublasDasum_v2
#define cublasIsamax cublasIsamax_v2
#define cublasIdamax cublasIdamax_v2
#define cublasIsamin cublasIsamin_v2
#define cublasIdamin cublasIdamin_v2
#define cublasSnrm2 cublasSnrm2_v2
#define cublasDnrm2 cublasDnrm2_v2
#define cublasSgemv cublasSgemv_v2
#define cublasDgemv cublasDgemv_v2
#define cublasSgemm cublasSgemm_v2
#define cublasDgemm cublasDgemm_v2

#define KP_BLAS_PRODUCT(T)                                                                                             \
    cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n, int k, const T *alpha

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define KP_BLAS_DECLARE_VECTOR_CALLS(letter, T)                                                                        \
    cublasStatus_t cublas##letter##axpy_v2(cublasHandle_t handle, int n, const T* alpha, const T* x, int incx, T* y,   \
                                           int incy);                                                                  \
    cublasStatus_t cublas##letter##dot_v2(cublasHandle_t handle, int n, const T* x, int incx, const T* y, int incy,    \
                                          T* result);                                                                  \
    cublasStatus_t cublas##letter##scal_v2(cublasHandle_t handle, int n, const T* alpha, T* x, int incx);              \
    cublasStatus_t cublas##letter##copy_v2(cublasHandle_t handle, int n, const T* x, int incx, T* y, int incy);        \
    cublasStatus_t cublas##letter##asum_v2(cublasHandle_t handle, int n, const T* x, int incx, T* result);             \
    cublasStatus_t cublas##letter##nrm2_v2(cublasHandle_t handle, int n, const T* x, int incx, T* result);             \
    cublasStatus_t cublas##letter##gemv_v2(cublasHandle_t handle, cublasOperation_t trans, int m, int n,               \
                                           const T* alpha, const T* a, int lda, const T* x, int incx, const T* beta,   \
                                           T* y, int incy);

#define KP_BLAS_DECLARE_PRODUCTS(plain, letter, T)                                                                     \
    cublasStatus_t plain(KP_BLAS_PRODUCT(T), const T* a, int lda, const T* b, int ldb, const T* beta, T* c, int ldc);  \
    cublasStatus_t cublas##letter##gemmBatched(KP_BLAS_PRODUCT(T), const T* const a[], int lda, const T* const b[],    \
                                               int ldb, const T* beta, T* const c[], int ldc, int count);              \
    cublasStatus_t cublas##letter##gemmStridedBatched(KP_BLAS_PRODUCT(T), const T* a, int lda, long long strideA,      \
                                                      const T* b, int ldb, long long strideB, const T* beta, T* c,     \
                                                      int ldc, long long strideC, int count);

extern "C" {
cublasStatus_t cublasCreate(cublasHandle_t* handle);
cublasStatus_t cublasDestroy(cublasHandle_t handle);
cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream);
cublasStatus_t cublasGetStream(cublasHandle_t handle, cudaStream_t* stream);
cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode);
cublasStatus_t cublasGetPointerMode(cublasHandle_t handle, cublasPointerMode_t* mode);
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode);
cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void* workspace, size_t bytes);
const char* cublasGetStatusName(cublasStatus_t status);
const char* cublasGetStatusString(cublasStatus_t status);

cublasStatus_t cublasSetVector(int n, int size, const void* x, int incx, void* y, int incy);
cublasStatus_t cublasGetVector(int n, int size, const void* x, int incx, void* y, int incy);
cublasStatus_t cublasSetMatrix(int rows, int columns, int size, const void* a, int lda, void* b, int ldb);
cublasStatus_t cublasGetMatrix(int rows, int columns, int size, const void* a, int lda, void* b, int ldb);
cublasStatus_t cublasSetVectorAsync(int n, int size, const void* x, int incx, void* y, int incy, cudaStream_t stream);
cublasStatus_t cublasGetVectorAsync(int n, int size, const void* x, int incx, void* y, int incy, cudaStream_t stream);
cublasStatus_t cublasSetMatrixAsync(int rows, int columns, int size, const void* a, int lda, void* b, int ldb,
                                    cudaStream_t stream);
cublasStatus_t cublasGetMatrixAsync(int rows, int columns, int size, const void* a, int lda, void* b, int ldb,
                                    cudaStream_t stream);

// NOLINTEND(bugprone-macro-parentheses)
KP_BLAS_DECLARE_VECTOR_CALLS(S, float)
KP_BLAS_DECLARE_VECTOR_CALLS(D, double)
cublasStatus_t cublasIsamax_v2(cublasHandle_t handle, int n, const float* x, int incx, int* result);
cublasStatus_t cublasIdamax_v2(cublasHandle_t handle, int n, const double* x, int incx, int* result);
cublasStatus_t cublasIsamin_v2(cublasHandle_t handle, int n, const float* x, int incx, int* result);
cublasStatus_t cublasIdamin_v2(cublasHandle_t handle, int n, const double* x, int incx, int* result);
KP_BLAS_DECLARE_PRODUCTS(cublasSgemm, S, float)
KP_BLAS_DECLARE_PRODUCTS(cublasDgemm, D, double)
KP_BLAS_DECLARE_PRODUCTS(cublasHgemm, H, __half)

cublasStatus_t cublasSgemmEx(KP_BLAS_PRODUCT(float), const void* a, cudaDataType typeA, int lda, const void* b,
                             cudaDataType typeB, int ldb, const float* beta, void* c, cudaDataType typeC, int ldc);
cublasStatus_t cublasGemmEx(KP_BLAS_PRODUCT(void), const void* a, cudaDataType typeA, int lda, const void* b,
                            cudaDataType typeB, int ldb, const void* beta, void* c, cudaDataType typeC, int ldc,
                            cublasComputeType_t compute, cublasGemmAlgo_t algorithm);
cublasStatus_t cublasGemmStridedBatchedEx(KP_BLAS_PRODUCT(void), const void* a, cudaDataType typeA, int lda,
                                          long long strideA, const void* b, cudaDataType typeB, int ldb,
                                          long long strideB, const void* beta, void* c, cudaDataType typeC, int ldc,
                                          long long strideC, int count, cublasComputeType_t compute,
                                          cublasGemmAlgo_t algorithm);
cublasStatus_t cublasAxpyEx(cublasHandle_t handle, int n, const void* alpha, cudaDataType typeAlpha, const void* x,
                            cudaDataType typeX, int incx, void* y, cudaDataType typeY, int incy, cudaDataType compute);
cublasStatus_t cublasDotEx(cublasHandle_t handle, int n, const void* x, cudaDataType typeX, int incx, const void* y,
                           cudaDataType typeY, int incy, void* result, cudaDataType typeResult, cudaDataType compute);
}

/// Older programs give the type to compute in as a type of data.
inline cublasStatus_t cublasGemmEx(KP_BLAS_PRODUCT(void), const void* a, cudaDataType typeA, int lda, const void* b,
                                   cudaDataType typeB, int ldb, const void* beta, void* c, cudaDataType typeC, int ldc,
                                   cudaDataType compute, cublasGemmAlgo_t algorithm) {
    const cublasComputeType_t type = compute == CUDA_R_16F   ? CUBLAS_COMPUTE_16F
                                     : compute == CUDA_R_64F ? CUBLAS_COMPUTE_64F
                                     : compute == CUDA_R_32I ? CUBLAS_COMPUTE_32I
                                                             : CUBLAS_COMPUTE_32F;
    return cublasGemmEx(handle, transa, transb, m, n, k, alpha, a, typeA, lda, b, typeB, ldb, beta, c, typeC, ldc, type,
                        algorithm);
}
// NOLINTEND(readability-identifier-naming, modernize-use-using)

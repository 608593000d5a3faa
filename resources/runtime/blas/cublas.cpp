#include "resources/runtime/blas/blas.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kp::runtime {
namespace {

struct BlasHandle {
    cudaStream_t stream = nullptr;
    cublasPointerMode_t pointerMode = CUBLAS_POINTER_MODE_HOST;

    Factor factor(const void* pointer, cudaDataType type) const {
        return {pointer, type, pointerMode == CUBLAS_POINTER_MODE_DEVICE};
    }
};

using BlasHandles = Handles<cublasHandle_t, BlasHandle>;

BlasHandle& stateOf(cublasHandle_t handle) {
    requireValid(only<BlasHandles>().all().count(handle) > 0, CUBLAS_STATUS_NOT_INITIALIZED);
    return *only<BlasHandles>().at(handle);
}

template <typename T>
constexpr cudaDataType dataType = sizeof(T) == 2   ? CUDA_R_16F
                                  : sizeof(T) == 4 ? CUDA_R_32F
                                                   : CUDA_R_64F;

Matrix vectorOf(const void* address, cudaDataType type, int length, int step) {
    return {address, type, std::max(length, 0), 1, step};
}

/// A matrix as a call gives it.
struct Operand {
    const void* address;
    cudaDataType type;
    int leading;
    long long stride = 0;
    bool isPointerArray = false;

    Matrix shaped(cublasOperation_t operation, int rows, int columns) const {
        requireValid(operation <= CUBLAS_OP_C);
        if (operation != CUBLAS_OP_N)
            return shaped(CUBLAS_OP_N, columns, rows).transposed(); // NOLINT(readability-suspicious-call-argument)
        requireValid(rows >= 0 && columns >= 0 && leading >= std::max(rows, 1));
        return {address, type, rows, columns, 1, leading, stride, isPointerArray};
    }
};

cudaDataType factorTypeOf(cublasComputeType_t compute) {
    if (compute == CUBLAS_COMPUTE_16F || compute == CUBLAS_COMPUTE_16F_PEDANTIC)
        return CUDA_R_16F;
    if (compute == CUBLAS_COMPUTE_64F || compute == CUBLAS_COMPUTE_64F_PEDANTIC)
        return CUDA_R_64F;
    return compute == CUBLAS_COMPUTE_32I || compute == CUBLAS_COMPUTE_32I_PEDANTIC ? CUDA_R_32I : CUDA_R_32F;
}

cublasStatus_t gemm(const char* name, KP_BLAS_PRODUCT(void), const void* beta, cudaDataType factors, Operand a,
                    Operand b, Operand c, int count = 1) {
    return blasCall(name, [&] {
        const BlasHandle& state = stateOf(handle);
        requireValid(count >= 0);
        requireValid(a.type == b.type, CUBLAS_STATUS_NOT_SUPPORTED);
        const Matrix result = c.shaped(CUBLAS_OP_N, m, n);
        enqueueProduct(state.stream, {state.factor(alpha, factors), state.factor(beta, factors), a.shaped(transa, m, k),
                                      b.shaped(transb, k, n), result, result, count});
    });
}

template <typename T>
cublasStatus_t gemv(const char* name, cublasHandle_t handle, cublasOperation_t operation, int m, int n, const T* alpha,
                    Operand a, const T* x, int incx, const T* beta, T* y, int incy) {
    return blasCall(name, [&] {
        const BlasHandle& state = stateOf(handle);
        requireValid(incx != 0 && incy != 0);
        const Matrix stored = a.shaped(CUBLAS_OP_N, m, n);
        const Matrix matrix = operation == CUBLAS_OP_N ? stored : stored.transposed();
        const Matrix result{y, a.type, matrix.rows, 1, incy};
        if (m > 0 && n > 0)
            enqueueProduct(state.stream, {state.factor(alpha, a.type),
                                          state.factor(beta, a.type),
                                          matrix,
                                          {x, a.type, matrix.columns, 1, incx},
                                          result,
                                          result});
    });
}

/// y = alpha x, with what y held added if it is kept. Without an alpha, that is 1.
cublasStatus_t update(const char* name, cublasHandle_t handle, const void* alpha, cudaDataType alphaType,
                      const Matrix& x, const Matrix& y, bool keepsY) {
    return blasCall(name, [&] {
        const BlasHandle& state = stateOf(handle);
        const auto factor = alpha != nullptr ? std::optional(state.factor(alpha, alphaType)) : std::nullopt;
        enqueueComputation(state.stream, [=] {
            std::vector<double> values = load(x);
            const std::vector<double> former = keepsY ? load(y) : std::vector<double>();
            const double scale = factor ? factor->value() : 1;
            for (std::size_t index = 0; index < values.size(); ++index)
                values[index] = keepsY ? scale * values[index] + former[index] : scale * values[index];
            store(y, values);
        });
    });
}

double dotOf(const Matrix& x, const Matrix& y) {
    const std::vector<double> left = load(x);
    const std::vector<double> right = load(y);
    return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

double absoluteSumOf(const Matrix& x) {
    const std::vector<double> values = load(x);
    return std::accumulate(values.begin(), values.end(), 0.0,
                           [](double sum, double each) { return sum + std::abs(each); });
}

/// From 1, and the first of equals; 0 for no elements.
template <typename Order>
double placeOfExtreme(const Matrix& x, Order comesFirst) {
    const std::vector<double> values = load(x);
    const auto extreme = std::min_element(values.begin(), values.end(), [&](double left, double right) {
        return comesFirst(std::abs(left), std::abs(right));
    });
    return values.empty() ? 0 : static_cast<double>(extreme - values.begin() + 1);
}

/// A result for the host is there when the call returns.
cublasStatus_t reduce(const char* name, cublasHandle_t handle, void* result, cudaDataType type,
                      const std::function<double()>& compute) {
    return blasCall(name, [&] {
        const BlasHandle& state = stateOf(handle);
        if (state.pointerMode == CUBLAS_POINTER_MODE_DEVICE)
            return enqueueComputation(state.stream, [=] { store({result, type, 1, 1}, {compute()}); });
        waitFor(streamOf(state.stream));
        const double value = compute();
        if (type == CUDA_R_64F)
            *static_cast<double*>(result) = value;
        else if (type == CUDA_R_32F)
            *static_cast<float*>(result) = static_cast<float>(value);
        else if (type == CUDA_R_32I)
            *static_cast<int*>(result) = static_cast<int>(value);
        else if (type == CUDA_R_16F)
            *static_cast<__half*>(result) = value;
        else
            refuse("cublasDotEx with a result of this type");
    });
}

/// The steps are from one column to the next, in elements.
cublasStatus_t move(const char* name, int rows, int columns, int size, const void* source, int sourceStep, void* target,
                    int targetStep, cudaMemcpyKind kind, std::optional<cudaStream_t> stream = {}) {
    return blasCall(name, [&] {
        requireValid(rows >= 0 && columns >= 0 && size > 0 && std::min(sourceStep, targetStep) >= std::max(rows, 1));
        const auto bytes = [size](int count) {
            return static_cast<std::size_t>(count) * static_cast<std::size_t>(size);
        };
        const Copy copy{{target, bytes(targetStep)},
                        {source, bytes(sourceStep)},
                        {bytes(rows), static_cast<std::size_t>(columns), 1},
                        kind};
        stream ? copyOn(*stream, copy) : copyAndWait(copy);
    });
}

std::pair<const char*, const char*> textsOf(cublasStatus_t status) {
    switch (status) {
    case CUBLAS_STATUS_SUCCESS:
        return {"CUBLAS_STATUS_SUCCESS", "success"};
    case CUBLAS_STATUS_NOT_INITIALIZED:
        return {"CUBLAS_STATUS_NOT_INITIALIZED", "the library was not initialized"};
    case CUBLAS_STATUS_INVALID_VALUE:
        return {"CUBLAS_STATUS_INVALID_VALUE", "an unsupported value or parameter was passed to the function"};
    case CUBLAS_STATUS_NOT_SUPPORTED:
        return {"CUBLAS_STATUS_NOT_SUPPORTED", "the requested functionality is not supported"};
    default:
        return {"CUBLAS_STATUS_EXECUTION_FAILED", "the function failed to launch on the GPU"};
    }
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in parentheses.
#define KP_BLAS_VECTOR_CALLS(letter, T)                                                                                \
    cublasStatus_t cublas##letter##axpy_v2(cublasHandle_t handle, int n, const T* alpha, const T* x, int incx, T* y,   \
                                           int incy) {                                                                 \
        return update(__func__, handle, alpha, dataType<T>, vectorOf(x, dataType<T>, n, incx),                         \
                      vectorOf(y, dataType<T>, n, incy), true);                                                        \
    }                                                                                                                  \
    cublasStatus_t cublas##letter##scal_v2(cublasHandle_t handle, int n, const T* alpha, T* x, int incx) {             \
        const Matrix both = vectorOf(x, dataType<T>, incx > 0 ? n : 0, incx);                                          \
        return update(__func__, handle, alpha, dataType<T>, both, both, false);                                        \
    }                                                                                                                  \
    cublasStatus_t cublas##letter##copy_v2(cublasHandle_t handle, int n, const T* x, int incx, T* y, int incy) {       \
        return update(__func__, handle, nullptr, dataType<T>, vectorOf(x, dataType<T>, n, incx),                       \
                      vectorOf(y, dataType<T>, n, incy), false);                                                       \
    }                                                                                                                  \
    cublasStatus_t cublas##letter##dot_v2(cublasHandle_t handle, int n, const T* x, int incx, const T* y, int incy,    \
                                          T* result) {                                                                 \
        return reduce(__func__, handle, result, dataType<T>,                                                           \
                      [=] { return dotOf(vectorOf(x, dataType<T>, n, incx), vectorOf(y, dataType<T>, n, incy)); });    \
    }                                                                                                                  \
    cublasStatus_t cublas##letter##asum_v2(cublasHandle_t handle, int n, const T* x, int incx, T* result) {            \
        const Matrix vector = vectorOf(x, dataType<T>, incx > 0 ? n : 0, incx);                                        \
        return reduce(__func__, handle, result, dataType<T>, [=] { return absoluteSumOf(vector); });                   \
    }                                                                                                                  \
    cublasStatus_t cublas##letter##nrm2_v2(cublasHandle_t handle, int n, const T* x, int incx, T* result) {            \
        const Matrix vector = vectorOf(x, dataType<T>, incx > 0 ? n : 0, incx);                                        \
        return reduce(__func__, handle, result, dataType<T>, [=] { return std::sqrt(dotOf(vector, vector)); });        \
    }                                                                                                                  \
    cublasStatus_t cublas##letter##gemv_v2(cublasHandle_t handle, cublasOperation_t trans, int m, int n,               \
                                           const T* alpha, const T* a, int lda, const T* x, int incx, const T* beta,   \
                                           T* y, int incy) {                                                           \
        return gemv(__func__, handle, trans, m, n, alpha, {a, dataType<T>, lda}, x, incx, beta, y, incy);              \
    }

#define KP_BLAS_EXTREME(name, T, order)                                                                                \
    cublasStatus_t name(cublasHandle_t handle, int n, const T* x, int incx, int* result) {                             \
        const Matrix vector = vectorOf(x, dataType<T>, incx > 0 ? n : 0, incx);                                        \
        return reduce(__func__, handle, result, CUDA_R_32I, [=] { return placeOfExtreme(vector, order); });            \
    }

#define KP_BLAS_GEMM(...) gemm(__func__, handle, transa, transb, m, n, k, alpha, beta, __VA_ARGS__)

#define KP_BLAS_PRODUCTS(plain, letter, T)                                                                             \
    cublasStatus_t plain(KP_BLAS_PRODUCT(T), const T* a, int lda, const T* b, int ldb, const T* beta, T* c, int ldc) { \
        return KP_BLAS_GEMM(dataType<T>, {a, dataType<T>, lda}, {b, dataType<T>, ldb}, {c, dataType<T>, ldc});         \
    }                                                                                                                  \
    cublasStatus_t cublas##letter##gemmBatched(KP_BLAS_PRODUCT(T), const T* const a[], int lda, const T* const b[],    \
                                               int ldb, const T* beta, T* const c[], int ldc, int count) {             \
        return KP_BLAS_GEMM(dataType<T>, {a, dataType<T>, lda, 0, true}, {b, dataType<T>, ldb, 0, true},               \
                            {c, dataType<T>, ldc, 0, true}, count);                                                    \
    }                                                                                                                  \
    cublasStatus_t cublas##letter##gemmStridedBatched(KP_BLAS_PRODUCT(T), const T* a, int lda, long long strideA,      \
                                                      const T* b, int ldb, long long strideB, const T* beta, T* c,     \
                                                      int ldc, long long strideC, int count) {                         \
        return KP_BLAS_GEMM(dataType<T>, {a, dataType<T>, lda, strideA}, {b, dataType<T>, ldb, strideB},               \
                            {c, dataType<T>, ldc, strideC}, count);                                                    \
    }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

KP_BLAS_VECTOR_CALLS(S, float)
KP_BLAS_VECTOR_CALLS(D, double)
KP_BLAS_EXTREME(cublasIsamax_v2, float, std::greater())
KP_BLAS_EXTREME(cublasIdamax_v2, double, std::greater())
KP_BLAS_EXTREME(cublasIsamin_v2, float, std::less())
KP_BLAS_EXTREME(cublasIdamin_v2, double, std::less())
KP_BLAS_PRODUCTS(cublasSgemm, S, float)
KP_BLAS_PRODUCTS(cublasDgemm, D, double)
KP_BLAS_PRODUCTS(cublasHgemm, H, __half)

cublasStatus_t cublasSgemmEx(KP_BLAS_PRODUCT(float), const void* a, cudaDataType typeA, int lda, const void* b,
                             cudaDataType typeB, int ldb, const float* beta, void* c, cudaDataType typeC, int ldc) {
    return KP_BLAS_GEMM(CUDA_R_32F, {a, typeA, lda}, {b, typeB, ldb}, {c, typeC, ldc});
}

cublasStatus_t cublasGemmEx(KP_BLAS_PRODUCT(void), const void* a, cudaDataType typeA, int lda, const void* b,
                            cudaDataType typeB, int ldb, const void* beta, void* c, cudaDataType typeC, int ldc,
                            cublasComputeType_t compute, cublasGemmAlgo_t /*algorithm*/) {
    return KP_BLAS_GEMM(factorTypeOf(compute), {a, typeA, lda}, {b, typeB, ldb}, {c, typeC, ldc});
}

cublasStatus_t cublasGemmStridedBatchedEx(KP_BLAS_PRODUCT(void), const void* a, cudaDataType typeA, int lda,
                                          long long strideA, const void* b, cudaDataType typeB, int ldb,
                                          long long strideB, const void* beta, void* c, cudaDataType typeC, int ldc,
                                          long long strideC, int count, cublasComputeType_t compute,
                                          cublasGemmAlgo_t /*algorithm*/) {
    return KP_BLAS_GEMM(factorTypeOf(compute), {a, typeA, lda, strideA}, {b, typeB, ldb, strideB},
                        {c, typeC, ldc, strideC}, count);
}

cublasStatus_t cublasAxpyEx(cublasHandle_t handle, int n, const void* alpha, cudaDataType typeAlpha, const void* x,
                            cudaDataType typeX, int incx, void* y, cudaDataType typeY, int incy,
                            cudaDataType /*compute*/) {
    return update(__func__, handle, alpha, typeAlpha, vectorOf(x, typeX, n, incx), vectorOf(y, typeY, n, incy), true);
}

cublasStatus_t cublasDotEx(cublasHandle_t handle, int n, const void* x, cudaDataType typeX, int incx, const void* y,
                           cudaDataType typeY, int incy, void* result, cudaDataType typeResult,
                           cudaDataType /*compute*/) {
    return reduce(__func__, handle, result, typeResult,
                  [=] { return dotOf(vectorOf(x, typeX, n, incx), vectorOf(y, typeY, n, incy)); });
}

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
    return blasCall(__func__, [&] { given(handle) = only<BlasHandles>().add(std::make_shared<BlasHandle>()); });
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
    return blasCall(__func__, [&] {
        stateOf(handle);
        only<BlasHandles>().remove(handle);
        releaseAll(); // It waits for the device.
        flushPrinted();
    });
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
    return blasCall(__func__, [&] { stateOf(handle).stream = stream; });
}

cublasStatus_t cublasGetStream(cublasHandle_t handle, cudaStream_t* stream) {
    return blasCall(__func__, [&] { given(stream) = stateOf(handle).stream; });
}

cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode) {
    return blasCall(__func__, [&] { stateOf(handle).pointerMode = mode; });
}

cublasStatus_t cublasGetPointerMode(cublasHandle_t handle, cublasPointerMode_t* mode) {
    return blasCall(__func__, [&] { given(mode) = stateOf(handle).pointerMode; });
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t /*mode*/) {
    return blasCall(__func__, [&] { stateOf(handle); });
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void* /*workspace*/, std::size_t /*bytes*/) {
    return blasCall(__func__, [&] { stateOf(handle); });
}

const char* cublasGetStatusName(cublasStatus_t status) {
    return textsOf(status).first;
}

const char* cublasGetStatusString(cublasStatus_t status) {
    return textsOf(status).second;
}

cublasStatus_t cublasSetVector(int n, int size, const void* x, int incx, void* y, int incy) {
    return move(__func__, 1, n, size, x, incx, y, incy, cudaMemcpyHostToDevice);
}

cublasStatus_t cublasSetMatrix(int rows, int columns, int size, const void* a, int lda, void* b, int ldb) {
    return move(__func__, rows, columns, size, a, lda, b, ldb, cudaMemcpyHostToDevice);
}

cublasStatus_t cublasGetVector(int n, int size, const void* x, int incx, void* y, int incy) {
    return move(__func__, 1, n, size, x, incx, y, incy, cudaMemcpyDeviceToHost);
}

cublasStatus_t cublasGetMatrix(int rows, int columns, int size, const void* a, int lda, void* b, int ldb) {
    return move(__func__, rows, columns, size, a, lda, b, ldb, cudaMemcpyDeviceToHost);
}

cublasStatus_t cublasSetVectorAsync(int n, int size, const void* x, int incx, void* y, int incy, cudaStream_t stream) {
    return move(__func__, 1, n, size, x, incx, y, incy, cudaMemcpyHostToDevice, stream);
}

cublasStatus_t cublasSetMatrixAsync(int rows, int columns, int size, const void* a, int lda, void* b, int ldb,
                                    cudaStream_t stream) {
    return move(__func__, rows, columns, size, a, lda, b, ldb, cudaMemcpyHostToDevice, stream);
}

cublasStatus_t cublasGetVectorAsync(int n, int size, const void* x, int incx, void* y, int incy, cudaStream_t stream) {
    return move(__func__, 1, n, size, x, incx, y, incy, cudaMemcpyDeviceToHost, stream);
}

cublasStatus_t cublasGetMatrixAsync(int rows, int columns, int size, const void* a, int lda, void* b, int ldb,
                                    cudaStream_t stream) {
    return move(__func__, rows, columns, size, a, lda, b, ldb, cudaMemcpyDeviceToHost, stream);
}

} // extern "C"

} // namespace kp::runtime

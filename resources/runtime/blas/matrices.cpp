#include "resources/runtime/blas/blas.h"
#include "resources/runtime/stand_in/timeline.h"

#include <cuda_bf16.h>

#include <algorithm>
#include <cmath>

namespace kp::runtime {
namespace {

/// Calls `use` with a value of the type.
template <typename Use>
void withType(cudaDataType type, const Use& use) {
    switch (type) {
    case CUDA_R_16F:
        return use(__half());
    case CUDA_R_16BF:
        return use(__nv_bfloat16());
    case CUDA_R_32F:
        return use(0.0F);
    case CUDA_R_64F:
        return use(0.0);
    case CUDA_R_8I:
        return use(std::int8_t{});
    case CUDA_R_32I:
        return use(0);
    default:
        refuse("cuBLAS on complex numbers, or on floats of under 16 bits");
    }
}

template <typename T>
double widened(T value) {
    if constexpr (std::is_class_v<T>)
        return static_cast<float>(value);
    else
        return value;
}

/// Calls `use(elements, place)`, where `place(index)` finds an element by its place in column-major order.
template <typename Use>
void withElements(const Matrix& matrix, std::int64_t batch, bool isWritten, const Use& use) {
    if (matrix.rows == 0 || matrix.columns == 0)
        return;
    withType(matrix.type, [&](auto zero) {
        using T = decltype(zero);
        T* start = static_cast<T*>(const_cast<void*>(matrix.address)) + batch * matrix.batchStep;
        if (matrix.isPointerArray)
            copyNow(
                linearCopy(&start, static_cast<T* const*>(matrix.address) + batch, sizeof(T*), cudaMemcpyDeviceToHost),
                CopyRole::Internal);
        // With a negative step, a vector's first element is the last in memory.
        const std::int64_t down = (matrix.rows - 1) * matrix.rowStep;
        std::vector<T> elements(
            static_cast<std::size_t>(std::abs(down) + (matrix.columns - 1) * matrix.columnStep + 1));
        const std::size_t bytes = elements.size() * sizeof(T);
        copyNow(linearCopy(elements.data(), start, bytes, cudaMemcpyDeviceToHost), CopyRole::Internal);
        T* const first = elements.data() + std::max<std::int64_t>(-down, 0);
        std::size_t index = 0;
        for (std::int64_t column = 0; column < matrix.columns; ++column) {
            for (std::int64_t row = 0; row < matrix.rows; ++row)
                use(first[row * matrix.rowStep + column * matrix.columnStep], index++);
        }
        if (isWritten)
            copyNow(linearCopy(start, elements.data(), bytes, cudaMemcpyHostToDevice), CopyRole::Internal);
    });
}

std::vector<double> multiply(const std::vector<double>& a, const std::vector<double>& b, std::size_t rows,
                             std::size_t columns) {
    constexpr std::size_t depthAtOnce = 64; // So that this part of a stays in the cache.
    std::vector<double> sums(rows * columns);
    const std::size_t depth = rows > 0 ? a.size() / rows : 0;
    for (std::size_t start = 0; start < depth; start += depthAtOnce) {
        for (std::size_t column = 0; column < columns; ++column) {
            double* __restrict const sum = &sums[column * rows];
            for (std::size_t inner = start; inner < std::min(start + depthAtOnce, depth); ++inner) {
                const double factor = b[column * depth + inner];
                for (std::size_t row = 0; row < rows; ++row)
                    sum[row] += a[inner * rows + row] * factor;
            }
        }
    }
    return sums;
}

double activated(double value, Activation activation) {
    if (activation == Activation::Gelu)
        return value / 2 * (1 + std::tanh(std::sqrt(M_2_PI) * (value + 0.044715 * value * value * value)));
    return activation == Activation::Relu ? std::max(value, 0.0) : value;
}

void compute(const Product& product, std::int64_t batch) {
    const double alpha = product.alpha.value();
    const double beta = product.beta.value();
    const auto rows = static_cast<std::size_t>(product.d.rows);
    const auto columns = static_cast<std::size_t>(product.d.columns);
    // A factor of 0 leaves its matrices unread, so that a NaN in them does not spread.
    std::vector<double> result = alpha != 0 ? multiply(load(product.a, batch), load(product.b, batch), rows, columns)
                                            : std::vector<double>(rows * columns);
    const std::vector<double> added = beta != 0 ? load(product.c, batch) : std::vector<double>(result.size());
    const std::vector<double> bias = product.bias ? load(*product.bias) : std::vector<double>(rows);
    for (std::size_t index = 0; index < result.size(); ++index)
        result[index] = activated(alpha * result[index] + beta * added[index] + bias[index % rows], product.activation);
    store(product.d, result, batch);
}

} // namespace

std::vector<double> load(const Matrix& matrix, std::int64_t batch) {
    std::vector<double> values(static_cast<std::size_t>(matrix.rows * matrix.columns));
    withElements(matrix, batch, false, [&](auto& element, std::size_t index) { values[index] = widened(element); });
    return values;
}

void store(const Matrix& matrix, const std::vector<double>& values, std::int64_t batch) {
    withElements(matrix, batch, true, [&](auto& element, std::size_t index) {
        element = static_cast<std::remove_reference_t<decltype(element)>>(values[index]);
    });
}

Factor::Factor(const void* pointer, cudaDataType type, bool isOnDevice) : m_place{pointer, type, 1, 1} {
    requireValid(pointer != nullptr);
    if (!isOnDevice)
        withType(type, [&](auto zero) { m_value = widened(*static_cast<const decltype(zero)*>(pointer)); });
}

void enqueueComputation(cudaStream_t stream, const std::function<void()>& work) {
    enqueue(streamOf(stream), {cudaGraphNodeTypeKernel, [work](const Work& /*own*/, Stream& /*stream*/) {
                                   try {
                                       timeComputation([&] {
                                           work();
                                           return 0.0;
                                       });
                                   } catch (const Failure&) { // The server has reported the memory that was not there.
                                       noteFault(cudaErrorIllegalAddress);
                                   }
                               }});
}

void enqueueProduct(cudaStream_t stream, const Product& product) {
    enqueueComputation(stream, [product] {
        for (std::int64_t batch = 0; batch < product.count; ++batch)
            compute(product, batch);
    });
}

cublasStatus_t blasCall(const char* name, const std::function<void()>& body) {
    try {
        return apiCall(name, body) == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
    } catch (const BlasFailure& failure) {
        tell(NoteFailure{-1, 0}, std::string(name) + '\n' + cublasGetStatusName(failure.status) + "\n\n");
        return failure.status;
    }
}

} // namespace kp::runtime

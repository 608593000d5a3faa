#pragma once

// cuBLAS's products, for programs that take them as their reference. The host computes them in double precision and
// rounds once, whatever faster and coarser mode is asked for. They are no launches, and nothing checks or counts them.

#include "resources/runtime/include/cublas_v2.h"
#include "resources/runtime/stand_in/memory.h"

#include <optional>

namespace kp::runtime {

/// In device memory.
struct Matrix {
    const void* address = nullptr;
    cudaDataType type = CUDA_R_32F;
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::int64_t rowStep = 1; ///< In elements, as the next two are.
    std::int64_t columnStep = 0;
    std::int64_t batchStep = 0;
    bool isPointerArray = false; ///< The address is that of a pointer for each matrix of the batch.

    Matrix transposed() const { return {address, type, columns, rows, columnStep, rowStep, batchStep, isPointerArray}; }
};

/// Column after column.
std::vector<double> load(const Matrix& matrix, std::int64_t batch = 0);
void store(const Matrix& matrix, const std::vector<double>& values, std::int64_t batch = 0);

/// An alpha or a beta. One on the host is read during the call, and one on the device when the work is done.
class Factor {
public:
    Factor(const void* pointer, cudaDataType type, bool isOnDevice);
    double value() const { return m_value ? *m_value : load(m_place)[0]; }

private:
    Matrix m_place;
    std::optional<double> m_value;
};

enum class Activation { None, Relu, Gelu };

/// d = activation(alpha a b + beta c + bias).
struct Product {
    Factor alpha;
    Factor beta;
    Matrix a, b, c, d;
    std::int64_t count = 1;
    std::optional<Matrix> bias; ///< A column.
    Activation activation = Activation::None;
};

void enqueueProduct(cudaStream_t stream, const Product& product);
/// Runs `work` on the host, in the stream's order.
void enqueueComputation(cudaStream_t stream, const std::function<void()>& work);

struct BlasFailure {
    cublasStatus_t status;
};

inline void requireValid(bool condition, cublasStatus_t status = CUBLAS_STATUS_INVALID_VALUE) {
    if (!condition)
        throw BlasFailure{status};
}

cublasStatus_t blasCall(const char* name, const std::function<void()>& body);

} // namespace kp::runtime

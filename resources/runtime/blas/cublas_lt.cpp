// cublasLtMatmul, with a bias and an activation. Programs take the header from their toolkit; the numbers here are its.

#include "resources/runtime/blas/blas.h"

#include <algorithm>

namespace kp::runtime {
namespace {

enum LayoutAttribute { Type, Order, RowCount, ColumnCount, Leading, BatchCount, BatchStride };
enum MatmulAttribute {
    ScaleType = 1,
    PointerMode,
    TransposeA,
    TransposeB,
    Epilogue = 7,
    Bias,
    SmCountTarget = 15,
    FastAccumulation = 25,
    BiasType
};
enum EpilogueBit : std::uint64_t { Plain = 1, Relu = 2, AddsBias = 4, Gelu = 32 };

/// A layout, a description of a product or a preference, which are all lists of attributes.
struct Attributes {
    std::map<int, std::uint64_t> values;

    std::uint64_t at(int attribute, std::uint64_t unset = 0) const {
        return values.count(attribute) > 0 ? values.at(attribute) : unset;
    }
    std::int64_t number(int attribute) const { return static_cast<std::int64_t>(at(attribute)); }
};

struct Heuristic {
    std::array<std::uint64_t, 8> algorithm;
    std::size_t workspaceBytes;
    cublasStatus_t state;
    float waves;
    std::array<int, 4> reserved;
};

cublasStatus_t create(const char* name, Attributes** result, const Attributes& first) {
    return blasCall(name, [&] { given(result) = new Attributes(first); });
}

cublasStatus_t destroy(const Attributes* attributes) {
    delete attributes;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t set(const char* name, Attributes* attributes, int attribute, const void* value, std::size_t bytes) {
    return blasCall(name, [&] {
        requireValid(attributes != nullptr && value != nullptr && bytes <= sizeof(std::uint64_t));
        std::memcpy(&(attributes->values[attribute] = 0), value, bytes);
    });
}

Matrix matrixOf(const void* address, const Attributes& layout, bool isTransposed = false) {
    if (layout.at(Order) > 1 || layout.values.rbegin()->first > BatchStride)
        refuse("cuBLASLt's tiled and planar layouts");
    const bool isRowMajor = layout.at(Order) == 1;
    requireValid(layout.at(Leading) >= layout.at(isRowMajor ? ColumnCount : RowCount));
    const Matrix matrix{address,
                        static_cast<cudaDataType>(layout.at(Type)),
                        layout.number(RowCount),
                        layout.number(ColumnCount),
                        isRowMajor ? layout.number(Leading) : 1,
                        isRowMajor ? 1 : layout.number(Leading),
                        layout.number(BatchStride)};
    return isTransposed ? matrix.transposed() : matrix;
}

void requireKnown(const Attributes& matmul) {
    constexpr std::array known{ScaleType, PointerMode,   TransposeA,       TransposeB, Epilogue,
                               Bias,      SmCountTarget, FastAccumulation, BiasType};
    for (const auto& [attribute, value] : matmul.values) {
        if (value != 0 && std::count(known.begin(), known.end(), attribute) == 0)
            refuse("cublasLtMatmul with the attribute numbered " + std::to_string(attribute));
    }
    if ((matmul.at(Epilogue) & ~(Plain | Relu | AddsBias | Gelu)) != 0 || matmul.at(PointerMode) > 1)
        refuse("cublasLtMatmul with gradients, auxiliary outputs or vectors of factors");
}

} // namespace

extern "C" {

cublasStatus_t cublasLtCreate(Attributes** handle) {
    return create(__func__, handle, {});
}

cublasStatus_t cublasLtMatmulPreferenceCreate(Attributes** preference) {
    return create(__func__, preference, {});
}

cublasStatus_t cublasLtMatmulDescCreate(Attributes** matmul, cublasComputeType_t /*compute*/, cudaDataType scaleType) {
    return create(__func__, matmul, {{{ScaleType, scaleType}}});
}

cublasStatus_t cublasLtMatrixLayoutCreate(Attributes** layout, cudaDataType type, std::uint64_t rows,
                                          std::uint64_t columns, std::int64_t leading) {
    return create(__func__, layout, {{{Type, type}, {RowCount, rows}, {ColumnCount, columns}, {Leading, leading}}});
}

cublasStatus_t cublasLtDestroy(Attributes* handle) {
    return destroy(handle);
}

cublasStatus_t cublasLtMatmulPreferenceDestroy(Attributes* preference) {
    return destroy(preference);
}

cublasStatus_t cublasLtMatmulDescDestroy(Attributes* matmul) {
    return destroy(matmul);
}

cublasStatus_t cublasLtMatrixLayoutDestroy(Attributes* layout) {
    return destroy(layout);
}

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(Attributes* preference, int attribute, const void* value,
                                                    std::size_t bytes) {
    return set(__func__, preference, attribute, value, bytes);
}

cublasStatus_t cublasLtMatmulDescSetAttribute(Attributes* matmul, int attribute, const void* value, std::size_t bytes) {
    return set(__func__, matmul, attribute, value, bytes);
}

cublasStatus_t cublasLtMatrixLayoutSetAttribute(Attributes* layout, int attribute, const void* value,
                                                std::size_t bytes) {
    return set(__func__, layout, attribute, value, bytes);
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(void* /*handle*/, Attributes* /*matmul*/, Attributes* /*a*/,
                                              Attributes* /*b*/, Attributes* /*c*/, Attributes* /*d*/,
                                              Attributes* /*preference*/, int wanted, Heuristic* results, int* count) {
    return blasCall(__func__, [&] {
        requireValid(wanted > 0);
        given(results) = {{}, 0, CUBLAS_STATUS_SUCCESS, 1, {}};
        given(count) = 1;
    });
}

cublasStatus_t cublasLtMatmul(void* /*handle*/, const Attributes* matmul, const void* alpha, const void* a,
                              const Attributes* layoutA, const void* b, const Attributes* layoutB, const void* beta,
                              const void* c, const Attributes* layoutC, void* d, const Attributes* layoutD,
                              const void* /*algorithm*/, void* /*workspace*/, std::size_t /*workspaceBytes*/,
                              cudaStream_t stream) {
    return blasCall(__func__, [&] {
        requireKnown(given(matmul));
        const auto factor = [&](const void* pointer) {
            return Factor(pointer, static_cast<cudaDataType>(matmul->at(ScaleType)), matmul->at(PointerMode) == 1);
        };
        Product product{factor(alpha),
                        factor(beta),
                        matrixOf(a, given(layoutA), matmul->at(TransposeA) != 0),
                        matrixOf(b, given(layoutB), matmul->at(TransposeB) != 0),
                        matrixOf(c, given(layoutC)),
                        matrixOf(d, given(layoutD)),
                        static_cast<std::int64_t>(layoutD->at(BatchCount, 1))};
        const Matrix& result = product.d;
        requireValid(product.a.rows == result.rows && product.b.columns == result.columns &&
                     product.a.columns == product.b.rows && product.c.rows == result.rows &&
                     product.c.columns == result.columns);
        const std::uint64_t epilogue = matmul->at(Epilogue);
        if ((epilogue & AddsBias) != 0)
            product.bias = Matrix{pointerTo(matmul->at(Bias)),
                                  static_cast<cudaDataType>(matmul->at(BiasType, result.type)), result.rows, 1};
        product.activation = (epilogue & Gelu) != 0   ? Activation::Gelu
                             : (epilogue & Relu) != 0 ? Activation::Relu
                                                      : Activation::None;
        enqueueProduct(stream, product);
    });
}

} // extern "C"

} // namespace kp::runtime

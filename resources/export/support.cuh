#include <cuda_runtime.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

namespace exported {

inline void check(cudaError_t error) {
    if (error != cudaSuccess)
        throw std::runtime_error(cudaGetErrorString(error));
}

struct Buffer {
    char* data;
    size_t bytes;
};

// An argument that is no plain number, as it lies in memory.
struct Bytes {
    std::vector<unsigned char> all;

    template <typename Value>
    static Bytes of(const Value& value) {
        const auto* first = reinterpret_cast<const unsigned char*>(&value);
        return {{first, first + sizeof value}};
    }

    Bytes with(size_t offset, const Bytes& part) const {
        Bytes whole = *this;
        std::copy(part.all.begin(), part.all.end(), whole.all.begin() + offset);
        return whole;
    }
};

inline Bytes at(Buffer buffer, long long offset = 0) { return Bytes::of(buffer.data + offset); }

template <typename Parameter>
Bytes argument(const Bytes& given) {
    if (given.all.size() != sizeof(Parameter))
        throw std::runtime_error("An argument does not have the size of its parameter.");
    return given;
}

template <typename Parameter, typename Number>
Bytes argument(const Number& given) { return Bytes::of(static_cast<Parameter>(given)); }

struct Shape {
    dim3 grid, block;
    unsigned sharedBytes;
    dim3 cluster; // Of no blocks, for none.
    bool isCooperative;
};

template <typename... Parameters, typename... Arguments>
void start(void (*kernel)(Parameters...), const Shape& shape, cudaStream_t stream, const Arguments&... given) {
    const void* function = reinterpret_cast<const void*>(kernel);
    std::vector<Bytes> values{argument<Parameters>(given)...};
    std::vector<void*> places;
    for (Bytes& value : values)
        places.push_back(value.all.data());
    if (shape.sharedBytes > 0)
        check(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize, shape.sharedBytes));
    cudaLaunchAttribute attributes[2] = {};
    cudaLaunchConfig_t config{shape.grid, shape.block, shape.sharedBytes, stream, attributes, 0};
    if (shape.cluster.x > 0) {
        check(cudaFuncSetAttribute(function, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
        attributes[0].id = cudaLaunchAttributeClusterDimension;
        attributes[config.numAttrs++].val.clusterDim = {shape.cluster.x, shape.cluster.y, shape.cluster.z};
    }
    if (shape.isCooperative) {
        attributes[config.numAttrs].id = cudaLaunchAttributeCooperative;
        attributes[config.numAttrs++].val.cooperative = 1;
    }
    check(cudaLaunchKernelExC(&config, function, places.data()));
}

} // namespace exported

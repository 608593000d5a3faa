#include <cuda.h>

namespace exported {

// The lists start with the innermost dimension, and the modes are the driver's numbers.
inline Bytes tensorMap(char* tensor, int type, std::vector<cuuint64_t> sizes, std::vector<cuuint64_t> strides,
                       std::vector<cuuint32_t> box, std::vector<cuuint32_t> steps, int interleave, int swizzle, int l2,
                       int fill) {
    void* encode = nullptr;
    check(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encode, 12000, cudaEnableDefault));
    CUtensorMap map;
    if (reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(encode)(
            &map, CUtensorMapDataType(type), sizes.size(), tensor, sizes.data(), strides.data() + 1, box.data(),
            steps.data(), CUtensorMapInterleave(interleave), CUtensorMapSwizzle(swizzle), CUtensorMapL2promotion(l2),
            CUtensorMapFloatOOBfill(fill)) != CUDA_SUCCESS)
        throw std::runtime_error("The driver refuses the tensor map. It needs sm_90 or later.");
    return Bytes::of(map);
}

// The copy stays for as long as the program runs.
inline Bytes onDevice(const Bytes& value) {
    void* copy = nullptr;
    check(cudaMalloc(&copy, value.all.size()));
    check(cudaMemcpy(copy, value.all.data(), value.all.size(), cudaMemcpyHostToDevice));
    return Bytes::of(copy);
}

} // namespace exported

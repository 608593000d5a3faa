#pragma once

#include "core/device/tensor_map.h"

namespace kp::sim {

/// The 128 bytes of a tensor map on the simulator. A GPU's are opaque. As there, the address comes first, and kernels
/// can make one from zeros with tensormap.replace.
struct StoredTensorMap {
    std::uint64_t address = 0;
    std::uint64_t unused = 0; ///< CUTLASS clears a bit here, to work round a fault of some drivers.
    std::array<std::uint64_t, 4> strides{};
    std::array<std::uint32_t, 5> lastIndices{};
    std::array<std::uint32_t, 5> box{};
    std::array<std::uint32_t, 5> steps{};
    std::uint32_t lastAxis = 0;
    TensorElement element = TensorElement::U8;
    // These three are as the driver numbers them.
    std::uint8_t interleave = 0;
    std::uint8_t swizzle = 0;
    std::uint8_t fill = 0;
    std::array<std::uint8_t, 12> rest{};

    static StoredTensorMap of(const TensorMap& map);
    /// Throws Error where the bytes are no valid map.
    TensorMap read() const;
};
static_assert(sizeof(StoredTensorMap) == TensorMap::encodedBytes);

/// Elements of a box that follow each other in global memory.
struct BoxRun {
    std::uint64_t address = 0;
    std::uint32_t start = 0; ///< Among the bytes of the box, row after row.
    std::uint32_t bytes = 0;
};

using Corner = std::array<std::int32_t, TensorMap::mostAxes>;

/// The parts of the box at that corner that lie inside the tensor.
std::vector<BoxRun> runsOf(const TensorMap& map, const Corner& corner);

/// A swizzle exchanges the 16-byte pieces within each `swizzleBytes`, by the number of the 128-byte line in which
/// they lie. It goes by the shared address, so its pattern starts at a multiple of 8 * `swizzleBytes`.
constexpr std::uint32_t swizzled(std::uint32_t address, std::uint32_t swizzleBytes, std::uint32_t firstLine = 0) {
    return swizzleBytes == 0 ? address : address ^ (((address / 128 - firstLine) * 16) & (swizzleBytes - 1));
}

/// The shared address of each 16 bytes of a box that starts at `start`.
std::vector<std::uint32_t> sharedAddressesOf(const TensorMap& map, std::uint32_t start);

} // namespace kp::sim

#pragma once

#include "core/base/bytes.h"
#include "core/base/enum_names.h"
#include "core/base/members.h"
#include "core/device/device_range.h"

#include <bit>

namespace kp {

/// In the order of CUtensorMapDataType.
enum class TensorElement : std::uint8_t { U8, U16, U32, I32, U64, I64, F16, F32, F64, BF16, F32Ftz, TF32, TF32Ftz };

constexpr auto enumNames(TensorElement /*tag*/) {
    using enum TensorElement;
    return EnumNames<TensorElement, 13>{{{U8, "u8"},
                                         {U16, "u16"},
                                         {U32, "u32"},
                                         {I32, "i32"},
                                         {U64, "u64"},
                                         {I64, "i64"},
                                         {F16, "f16"},
                                         {F32, "f32"},
                                         {F64, "f64"},
                                         {BF16, "bf16"},
                                         {F32Ftz, "f32_ftz"},
                                         {TF32, "tf32"},
                                         {TF32Ftz, "tf32_ftz"}}};
}

constexpr unsigned sizeOf(TensorElement element) {
    return std::array<unsigned, 13>{1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4}.at(static_cast<std::size_t>(element));
}

struct TensorAxis {
    std::uint64_t size = 1;
    std::uint64_t strideBytes = 0; ///< The first axis has none: its elements follow each other.
    std::uint32_t box = 1;
    std::uint32_t step = 1; ///< A copy takes every step-th element of the box, except along the first axis.

    std::uint32_t elementsCopied() const { return (box + step - 1) / step; }
};
KP_MEMBERS(TensorAxis, size, strideBytes, box, step)

/// What cuTensorMapEncodeTiled is told: a tensor in global memory, and the box that one copy moves.
struct TensorMap {
    static constexpr std::size_t encodedBytes = 128;
    static constexpr std::size_t mostAxes = 5;

    DeviceAddress address = 0;
    TensorElement element = TensorElement::F32;
    std::vector<TensorAxis> axes; ///< The innermost first.
    // Each of these three is 0 for none.
    std::uint32_t swizzleBytes = 0;
    std::uint32_t interleaveBytes = 0;
    std::uint32_t l2PromotionBytes = 0;
    bool fillsWithNan = false; ///< Beyond the tensor's edges, in place of zeros.

    /// What one load counts towards its barrier.
    std::uint64_t boxBytes() const;
};
KP_MEMBERS(TensorMap, address, element, axes, swizzleBytes, interleaveBytes, l2PromotionBytes, fillsWithNan)

/// Throws Error, naming the rule, for a map that the driver would refuse.
void checkTensorMap(const TensorMap& map);

/// The driver's enumerations count doublings from the smallest size, with 0 for none.
constexpr std::uint32_t bytesOfMode(std::uint32_t mode, std::uint32_t smallest) {
    return mode == 0 ? 0 : smallest << (std::min(mode, 16U) - 1);
}

constexpr std::uint32_t modeOfBytes(std::uint32_t bytes, std::uint32_t smallest) {
    return static_cast<std::uint32_t>(std::bit_width(bytes / smallest));
}

inline constexpr std::uint32_t smallestSwizzle = 32;
inline constexpr std::uint32_t smallestInterleave = 16;
inline constexpr std::uint32_t smallestL2Promotion = 64;

} // namespace kp

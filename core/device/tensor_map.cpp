#include "core/device/tensor_map.h"

#include "core/base/error.h"

namespace kp {

namespace {

constexpr std::uint64_t tensorGranule = 16;

void checkAxis(const TensorAxis& axis, bool isInnermost, std::uint64_t alignment) {
    constexpr std::uint32_t longestBox = 256;
    constexpr std::uint32_t longestStep = 8;
    if (axis.size == 0 || axis.size > 1ULL << 32U)
        throw badInput("Each size of the tensor must be from 1 to 2**32, but one is {}.", axis.size);
    if (!isInnermost && (axis.strideBytes % alignment != 0 || axis.strideBytes >= 1ULL << 40U))
        throw badInput("Each stride must be a multiple of {} bytes and below 2**40, but one is {} bytes. Pad the rows.",
                       alignment, axis.strideBytes);
    if (axis.box == 0 || axis.box > longestBox)
        throw badInput("Each side of the box must be from 1 to {}, but one is {}.", longestBox, axis.box);
    if (axis.step == 0 || axis.step > longestStep)
        throw badInput("Each element stride must be from 1 to {}, but one is {}.", longestStep, axis.step);
}

void checkModes(const TensorMap& map) {
    const auto requireMode = [](std::string_view name, std::uint32_t bytes, std::uint32_t smallest,
                                std::uint32_t largest, std::string_view choices) {
        if (bytes != 0 && (bytes < smallest || bytes > largest || !std::has_single_bit(bytes)))
            throw badInput("The {} must be none, or {} bytes.", name, choices);
    };
    requireMode("swizzle", map.swizzleBytes, smallestSwizzle, 128, "32, 64 or 128");
    requireMode("interleave", map.interleaveBytes, smallestInterleave, 32, "16 or 32");
    requireMode("L2 promotion", map.l2PromotionBytes, smallestL2Promotion, 256, "64, 128 or 256");
    if (map.fillsWithNan && map.element < TensorElement::F16)
        throw badInput("Only floats can be filled with NaN, but the elements are {}.", nameOf(map.element));
    if (map.interleaveBytes != 0 && map.axes.size() < 3)
        throw badInput("An interleaved tensor needs at least 3 dimensions.");
}

void checkBox(const TensorMap& map) {
    constexpr std::uint64_t sharedBytes = 228U << 10U;
    const std::uint64_t rowBytes = std::uint64_t{map.axes.front().box} * sizeOf(map.element);
    if (rowBytes % tensorGranule != 0)
        throw badInput("A row of the box must be a multiple of {} bytes, but {} elements of {} are {} bytes.",
                       tensorGranule, map.axes.front().box, nameOf(map.element), rowBytes);
    if (map.interleaveBytes == 0 && map.swizzleBytes != 0 && rowBytes > map.swizzleBytes)
        throw badInput(
            "A row of the box must be no longer than the swizzle's {} bytes, but {} elements of {} are {} bytes.",
            map.swizzleBytes, map.axes.front().box, nameOf(map.element), rowBytes);
    if (map.boxBytes() > sharedBytes)
        throw badInput("The box has {} bytes, which is more than a multiprocessor's shared memory.", map.boxBytes());
}

} // namespace

std::uint64_t TensorMap::boxBytes() const {
    std::uint64_t bytes = std::uint64_t{axes.front().box} * sizeOf(element);
    for (const TensorAxis& axis : std::span(axes).subspan(1))
        bytes *= axis.elementsCopied();
    return bytes;
}

void checkTensorMap(const TensorMap& map) {
    if (map.axes.empty() || map.axes.size() > TensorMap::mostAxes)
        throw badInput("A tensor map has 1 to {} dimensions, not {}.", TensorMap::mostAxes, map.axes.size());
    if (map.element > TensorElement::TF32Ftz)
        throw badInput("The type of the elements is none that sm_90 has.");
    checkModes(map);
    const std::uint64_t alignment = std::max<std::uint64_t>(tensorGranule, map.interleaveBytes);
    if (map.address % alignment != 0)
        throw badInput("The tensor's address must be a multiple of {} bytes.", alignment);
    for (const TensorAxis& axis : map.axes)
        checkAxis(axis, &axis == map.axes.data(), alignment);
    checkBox(map);
}

} // namespace kp

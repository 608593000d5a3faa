#include "core/sim/exec/tensor_box.h"

namespace kp::sim {

StoredTensorMap StoredTensorMap::of(const TensorMap& map) {
    checkTensorMap(map);
    StoredTensorMap stored{.address = map.address,
                           .lastAxis = static_cast<std::uint32_t>(map.axes.size() - 1),
                           .element = map.element,
                           .interleave =
                               static_cast<std::uint8_t>(modeOfBytes(map.interleaveBytes, smallestInterleave)),
                           .swizzle = static_cast<std::uint8_t>(modeOfBytes(map.swizzleBytes, smallestSwizzle)),
                           .fill = static_cast<std::uint8_t>(map.fillsWithNan)};
    for (std::size_t index = 0; index < map.axes.size(); ++index) {
        const TensorAxis& axis = map.axes[index];
        if (index > 0)
            stored.strides.at(index - 1) = axis.strideBytes;
        stored.lastIndices.at(index) = static_cast<std::uint32_t>(axis.size - 1);
        stored.box.at(index) = axis.box;
        stored.steps.at(index) = axis.step;
    }
    return stored;
}

TensorMap StoredTensorMap::read() const {
    TensorMap map{
        address, element,  {}, bytesOfMode(swizzle, smallestSwizzle), bytesOfMode(interleave, smallestInterleave),
        0,       fill != 0};
    for (std::size_t axis = 0; lastAxis < TensorMap::mostAxes && axis <= lastAxis; ++axis)
        map.axes.push_back(
            {lastIndices.at(axis) + 1ULL, axis > 0 ? strides.at(axis - 1) : 0, box.at(axis), steps.at(axis)});
    checkTensorMap(map);
    return map;
}

std::vector<BoxRun> runsOf(const TensorMap& map, const Corner& corner) {
    const TensorAxis& along = map.axes.front();
    const std::uint32_t size = sizeOf(map.element);
    const std::uint32_t rowBytes = along.box * size;
    std::vector<BoxRun> runs;
    for (std::uint32_t row = 0; row < map.boxBytes() / rowBytes; ++row) {
        std::uint64_t address = map.address;
        bool isInside = true;
        for (std::uint32_t axis = 1, rest = row; axis < map.axes.size(); rest /= map.axes[axis++].elementsCopied()) {
            const TensorAxis& own = map.axes[axis];
            const auto index = static_cast<std::uint64_t>(std::int64_t{corner.at(axis)} +
                                                          std::int64_t{rest % own.elementsCopied()} * own.step);
            isInside = isInside && index < own.size;
            address += index * own.strideBytes;
        }
        const std::int64_t first = std::max(corner[0], 0);
        const std::int64_t end = std::min(std::int64_t{corner[0]} + along.box, static_cast<std::int64_t>(along.size));
        if (isInside && first < end)
            runs.push_back({address + static_cast<std::uint64_t>(first) * size,
                            row * rowBytes + static_cast<std::uint32_t>(first - corner[0]) * size,
                            static_cast<std::uint32_t>(end - first) * size});
    }
    return runs;
}

std::vector<std::uint32_t> sharedAddressesOf(const TensorMap& map, std::uint32_t start) {
    const std::uint32_t rowBytes = map.axes.front().box * sizeOf(map.element);
    const std::uint32_t pitch = std::max(rowBytes, map.swizzleBytes);
    const auto bytes = static_cast<std::uint32_t>(map.boxBytes());
    std::vector<std::uint32_t> all;
    all.reserve(bytes / 16);
    for (std::uint32_t at = 0; at < bytes; at += 16)
        all.push_back(swizzled(start + at / rowBytes * pitch + at % rowBytes, map.swizzleBytes));
    return all;
}

} // namespace kp::sim

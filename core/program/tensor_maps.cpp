#include "core/program/tensor_maps.h"

#include "core/base/error.h"

namespace kp {

namespace {

/// CUTLASS clears one bit of a map, to work round a fault of some drivers.
Bytes keyOfMap(ByteView encoded) {
    constexpr std::size_t patchedBit = 64 + 21;
    Bytes key(encoded.begin(), encoded.begin() + TensorMap::encodedBytes);
    key[patchedBit / 8] &= static_cast<std::uint8_t>(~(1U << (patchedBit % 8)));
    return key;
}

} // namespace

TensorMap checkedTensorMap(const runtime::EncodeTensorMap& request) {
    TensorMap map{request.address,
                  static_cast<TensorElement>(std::min(request.type, 255U)),
                  std::vector<TensorAxis>(std::min(request.rank, 255U)),
                  bytesOfMode(request.swizzle, smallestSwizzle),
                  bytesOfMode(request.interleave, smallestInterleave),
                  bytesOfMode(request.promotion, smallestL2Promotion),
                  request.fill != 0};
    for (std::size_t axis = 0; axis < std::min(map.axes.size(), TensorMap::mostAxes); ++axis)
        map.axes[axis] = {request.sizes.at(axis), request.strides.at(axis), request.box.at(axis),
                          request.steps.at(axis)};
    if (request.fill > 1)
        throw badInput("The fill must be zeros or NaN.");
    checkTensorMap(map);
    return map;
}

void KnownTensorMaps::add(ByteView encoded, const TensorMap& map) {
    constexpr std::size_t mostMaps = 1U << 16U;
    if (m_maps.size() == mostMaps)
        m_maps.clear();
    m_maps[keyOfMap(encoded)] = map;
}

const TensorMap* KnownTensorMaps::find(ByteView encoded) const {
    const auto found = encoded.size() >= TensorMap::encodedBytes ? m_maps.find(keyOfMap(encoded)) : m_maps.end();
    return found != m_maps.end() ? &found->second : nullptr;
}

} // namespace kp

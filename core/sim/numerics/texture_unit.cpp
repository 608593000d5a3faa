#include "core/sim/numerics/texture_unit.h"

#include <cmath>

namespace kp::sim {
namespace {

constexpr int weightSteps = 256;

/// Nothing for the border.
std::optional<std::int64_t> addressed(std::int64_t index, std::int64_t extent, AddressMode mode) {
    if (index >= 0 && index < extent)
        return index;
    if (mode == AddressMode::Clamp)
        return std::clamp<std::int64_t>(index, 0, extent - 1);
    if (mode == AddressMode::Border)
        return std::nullopt;
    const std::int64_t period = mode == AddressMode::Wrap ? extent : 2 * extent;
    const std::int64_t place = (index % period + period) % period;
    return place < extent ? place : period - 1 - place;
}

std::uint32_t channelOf(const TexelView& texture, const std::uint8_t* stored) {
    const bool isWord = texture.scalar == Scalar::I32 || texture.scalar == Scalar::U32;
    if (texture.scalar == Scalar::F32 || (isWord && !texture.options.readsFloats))
        return loadRaw<std::uint32_t>(stored);
    const Number value = loadScalar(texture.scalar, stored);
    if (isFloating(texture.scalar))
        return std::bit_cast<std::uint32_t>(static_cast<float>(value.toDouble()));
    if (!texture.options.readsFloats)
        return static_cast<std::uint32_t>(value.toWhole().value_or(0));
    const auto highest = static_cast<double>(rangeOf(texture.scalar).highest);
    return std::bit_cast<std::uint32_t>(static_cast<float>(std::max(value.toDouble() / highest, -1.0)));
}

/// In texels, and near enough to be an integer.
double positionOf(const TexelView& texture, float coordinate, std::size_t axis) {
    const double scale = texture.options.isNormalized ? static_cast<double>(texture.extent[axis]) : 1;
    return std::isnan(coordinate) ? 0 : std::clamp(coordinate * scale, -0x1p40, 0x1p40);
}

/// The texel before each coordinate, and the weight of the one after it.
struct Footprint {
    std::array<std::int64_t, 3> first{};
    std::array<double, 3> weights{};
};

Footprint footprintOf(const TexelView& texture, const std::array<float, 3>& coordinates) {
    Footprint footprint;
    for (std::size_t axis = 0; axis < texture.dimensions; ++axis) {
        const double fixed =
            std::floor((positionOf(texture, coordinates[axis], axis) - 0.5) * weightSteps + 0.5) / weightSteps;
        footprint.first[axis] = static_cast<std::int64_t>(std::floor(fixed));
        footprint.weights[axis] = fixed - std::floor(fixed);
    }
    return footprint;
}

} // namespace

TexelView layerOf(TexelView texture, std::uint64_t layer) {
    texture.data += std::min(layer, std::max<std::uint64_t>(texture.layers, 1) - 1) * texture.layerBytes();
    return texture;
}

Texel sampleCubeMap(const TexelView& texture, std::uint64_t cube, std::array<float, 3> direction) {
    constexpr std::uint64_t faces = 6;
    const auto [x, y, z] = direction;
    const bool isX = std::abs(x) > std::abs(y) && std::abs(x) > std::abs(z);
    const unsigned axis = isX ? 0 : (std::abs(y) > std::abs(z) ? 1 : 2);
    const unsigned face = 2 * axis + (direction[axis] < 0 ? 1 : 0);
    const std::array<std::array<float, 2>, faces> places{{{-z, -y}, {z, -y}, {x, z}, {x, -z}, {x, -y}, {-x, -y}}};
    const auto scaled = [&](float place) { return (place / std::abs(direction[axis]) + 1) / 2; };
    TexelView side = layerOf(texture, std::min(cube, (texture.layers - 1) / faces) * faces + face);
    side.options.isNormalized = true;
    side.options.addressModes = {};
    return sampleTexture(side, {scaled(places[face][0]), scaled(places[face][1]), 0});
}

Texel fetchTexel(const TexelView& texture, std::array<std::int64_t, 3> indices) {
    const std::array strides{texture.texelBytes(), texture.rowBytes, texture.rowBytes * texture.extent[1]};
    const std::uint8_t* stored = texture.data;
    for (std::size_t axis = texture.dimensions; axis-- > 0;) {
        const AddressMode mode =
            texture.options.isLinearMemory ? AddressMode::Border : texture.options.addressModes[axis];
        const auto index = addressed(indices[axis], static_cast<std::int64_t>(texture.extent[axis]), mode);
        if (!index)
            return {};
        stored += *index * strides[axis];
    }
    Texel texel{};
    const std::size_t size = sizeOf(texture.scalar);
    for (unsigned channel = 0; channel < texture.channels; ++channel)
        texel[channel] = channelOf(texture, stored + channel * size);
    return texel;
}

Texel sampleTexture(const TexelView& texture, std::array<float, 3> coordinates) {
    if (texture.options.filter == TextureFilter::Point) {
        std::array<std::int64_t, 3> indices{};
        for (std::size_t axis = 0; axis < texture.dimensions; ++axis)
            indices[axis] = static_cast<std::int64_t>(std::floor(positionOf(texture, coordinates[axis], axis)));
        return fetchTexel(texture, indices);
    }
    const Footprint footprint = footprintOf(texture, coordinates);
    std::array<double, 4> sums{};
    for (unsigned corner = 0; corner < 1U << texture.dimensions; ++corner) {
        std::array<std::int64_t, 3> indices = footprint.first;
        double weight = 1;
        for (std::size_t axis = 0; axis < texture.dimensions; ++axis) {
            const bool isAfter = ((corner >> axis) & 1U) != 0;
            indices[axis] += isAfter ? 1 : 0;
            weight *= isAfter ? footprint.weights[axis] : 1 - footprint.weights[axis];
        }
        const Texel texel = fetchTexel(texture, indices);
        for (std::size_t channel = 0; channel < sums.size() && weight > 0; ++channel)
            sums[channel] += weight * std::bit_cast<float>(texel[channel]);
    }
    Texel mixed{};
    std::ranges::transform(sums, mixed.begin(),
                           [](double sum) { return std::bit_cast<std::uint32_t>(static_cast<float>(sum)); });
    return mixed;
}

Texel gatherTexels(const TexelView& texture, std::array<float, 3> coordinates, unsigned channel) {
    const auto [x, y, z] = footprintOf(texture, coordinates).first;
    return {fetchTexel(texture, {x, y + 1, 0})[channel], fetchTexel(texture, {x + 1, y + 1, 0})[channel],
            fetchTexel(texture, {x + 1, y, 0})[channel], fetchTexel(texture, {x, y, 0})[channel]};
}

} // namespace kp::sim

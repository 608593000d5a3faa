#pragma once

#include "core/sim/exec/memory.h"

namespace kp::sim {

/// Four registers: floats, or integers where the texels are read as they are.
using Texel = std::array<std::uint32_t, 4>;

/// What tex1D, tex2D and tex3D give. As on a GPU, the weights of linear filtering have 8 bits.
Texel sampleTexture(const TexelView& texture, std::array<float, 3> coordinates);

/// The same with one layer's texels; past the last, with the last's.
TexelView layerOf(TexelView texture, std::uint64_t layer);

/// What texCubemap gives. As on a GPU, filtering stops at the edge of a face.
Texel sampleCubeMap(const TexelView& texture, std::uint64_t cube, std::array<float, 3> direction);

/// What tex1Dfetch gives: zeros outside linear memory, and otherwise what the address mode picks.
Texel fetchTexel(const TexelView& texture, std::array<std::int64_t, 3> indices);

/// One channel of each of the four texels that linear filtering would mix, in the order of tex2Dgather.
Texel gatherTexels(const TexelView& texture, std::array<float, 3> coordinates, unsigned channel);

} // namespace kp::sim

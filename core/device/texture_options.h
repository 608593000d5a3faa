#pragma once

#include "core/base/enum_names.h"
#include "core/base/members.h"
#include "core/device/device_range.h"
#include "core/types/scalar.h"

namespace kp {

enum class TextureFilter { Point, Linear };

constexpr auto enumNames(TextureFilter /*tag*/) {
    return EnumNames<TextureFilter, 2>{{{TextureFilter::Point, "point"}, {TextureFilter::Linear, "linear"}}};
}

enum class AddressMode { Clamp, Border, Wrap, Mirror };

constexpr auto enumNames(AddressMode /*tag*/) {
    using enum AddressMode;
    return EnumNames<AddressMode, 4>{{{Clamp, "clamp"}, {Border, "border"}, {Wrap, "wrap"}, {Mirror, "mirror"}}};
}

/// Other than plain, the buffer's first dimension counts the layers, or the faces of one or more cubes.
enum class TextureLayout { Plain, Layered, CubeMap };

constexpr auto enumNames(TextureLayout /*tag*/) {
    using enum TextureLayout;
    return EnumNames<TextureLayout, 3>{{{Plain, "plain"}, {Layered, "layered"}, {CubeMap, "cubemap"}}};
}

/// How a kernel sees a buffer through a texture or a surface object. The buffer's last dimension is x.
struct TextureOptions {
    bool isSurface = false;
    TextureFilter filter = TextureFilter::Point;
    std::array<AddressMode, 3> addressModes{};
    bool isNormalized = false;                   ///< Coordinates run from 0 to 1.
    bool readsFloats = false;                    ///< Integer texels are scaled to the range from 0, or from -1, to 1.
    bool isLinearMemory = false;                 ///< For tex1Dfetch, which takes the buffer flat.
    TextureLayout layout = TextureLayout::Plain; ///< Of a buffer. A TextureImage states its layers itself.
};
KP_MEMBERS(TextureOptions, isSurface, filter, addressModes, isNormalized, readsFloats, isLinearMemory, layout)

using TextureHandle = std::uint64_t;

/// Texels in a device's memory, row after row and layer after layer, and how a kernel is to see them.
struct TextureImage {
    DeviceAddress address = 0;
    Scalar scalar = Scalar::F32;
    unsigned channels = 1;
    unsigned dimensions = 1;                      ///< Of one layer.
    std::array<std::uint64_t, 3> extent{1, 1, 1}; ///< x first.
    std::uint64_t rowBytes = 0;                   ///< From one row to the next.
    std::uint64_t layers = 0;                     ///< 0 where it is not layered. Each face of a cube map is one.
    bool isCubeMap = false;
    TextureOptions options;

    std::uint64_t texelBytes() const { return std::uint64_t{channels} * sizeOf(scalar); }
    std::uint64_t layerBytes() const { return rowBytes * extent[1] * extent[2]; }
    /// Up to the end of the last texel.
    std::uint64_t bytes() const {
        return layerBytes() * std::max<std::uint64_t>(layers, 1) - rowBytes + extent[0] * texelBytes();
    }
};
KP_MEMBERS(TextureImage, address, scalar, channels, dimensions, extent, rowBytes, layers, isCubeMap, options)

struct BufferSpec;

/// A whole buffer as a texture or a surface. Throws Error for one whose type or shape cannot be.
TextureImage textureImageOf(const BufferSpec& buffer, DeviceAddress address, const TextureOptions& options);

} // namespace kp

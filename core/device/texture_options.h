#pragma once

#include "core/base/enum_names.h"
#include "core/base/members.h"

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

/// How a kernel sees a buffer through a texture or a surface object. The buffer's last dimension is x.
struct TextureOptions {
    bool isSurface = false;
    TextureFilter filter = TextureFilter::Point;
    std::array<AddressMode, 3> addressModes{};
    bool isNormalized = false;   ///< Coordinates run from 0 to 1.
    bool readsFloats = false;    ///< Integer texels are scaled to the range from 0, or from -1, to 1.
    bool isLinearMemory = false; ///< For tex1Dfetch, which takes the buffer flat.
};
KP_MEMBERS(TextureOptions, isSurface, filter, addressModes, isNormalized, readsFloats, isLinearMemory)

} // namespace kp

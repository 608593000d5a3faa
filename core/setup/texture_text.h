#pragma once

#include "core/data/buffer_text.h"
#include "core/device/texture_options.h"
#include "core/types/kernel.h"

namespace kp {

/// `texture(BUFFER, option=value, ...)` or `surface(...)`, taken apart.
struct TextureText {
    std::string buffer;
    std::string type; ///< Of a texel; empty to follow the file or the kernel.
    TextureOptions options;
    std::optional<bool> readsFloats; ///< Without these two, the kernel's instructions decide.
    std::optional<bool> isLinearMemory;
};

bool isTextureType(const Type& type);
bool isSurfaceType(const Type& type);

/// Nothing for a text that is a plain number. For a parameter of an object's type, a buffer alone will do.
/// Throws Error.
std::optional<TextureText> parseTexture(std::string_view text, const Type& parameter);

ElementType texelTypeOf(const TextureText& texture, const KernelTraits& traits, const BufferContext& context);

/// Throws Error for what a GPU would refuse or silently ignore.
TextureOptions textureOptionsFor(const TextureText& texture, const BufferSpec& buffer, const KernelTraits& traits);

/// The text for such an object on this buffer, without the settings that a GPU ignores. Throws Error.
std::string formatTexture(const TextureImage& image, std::string_view buffer);

/// A text for the parameter. `extents` are the problem's sizes, x first.
std::string guessTexture(const Type& parameter, const KernelTraits& traits, std::span<const std::string> extents);

} // namespace kp

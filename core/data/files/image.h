#pragma once

#include "core/base/bytes.h"

#include <string>

namespace kp {

/// Rows from the top, without gaps. The channels are grey, grey and alpha, RGB or RGBA.
struct Image {
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    unsigned channels = 1;
    unsigned channelBytes = 1; ///< 2 for little-endian 16-bit values.
    Bytes pixels;

    std::uint64_t rowBytes() const { return std::uint64_t{width} * channels * channelBytes; }
};

enum class Decoding { HeaderOnly, Whole };

// These throw Error for a file that is damaged or past the limit on pixels. Values are as stored, with no colour
// profile or gamma applied.
Image decodePng(ByteView file, Decoding decoding);
/// Turned upright, where the camera noted that it was held otherwise.
Image decodeJpeg(ByteView file, Decoding decoding);

Bytes encodePng(const Image& image);

/// Throws Error past the limit.
void requireFewEnoughPixels(std::uint64_t width, std::uint64_t height);

} // namespace kp

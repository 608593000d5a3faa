#pragma once

#include "core/data/files/image.h"
#include "core/data/files/stored_array.h"

namespace kp {

using ImageDecoder = Image (*)(ByteView, Decoding);

/// Reads the size now and the pixels on demand. With `channels` other than 0, grey is repeated, colour becomes its
/// brightness, and a missing alpha is opaque. Alpha is dropped only where it is opaque or the reading `isLossy`.
StoredArray openImage(const std::shared_ptr<const OpenFile>& file, ImageDecoder decode, unsigned channels,
                      bool isLossy);

} // namespace kp

#pragma once

#include "core/data/buffer_file.h"

namespace kp {

/// Throws Error for a buffer that is no picture.
void requirePicture(const BufferSpec& spec);

/// Gives a sentence where the values had to be stretched or were not finite, and otherwise nothing.
std::string savePng(const BufferSpec& spec, const ElementReader& read, AtomicFile& output);

} // namespace kp

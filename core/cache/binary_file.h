#pragma once

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/binary/binary.h"

namespace kp {

/// The images in a CUBIN, PTX or fatbin, bare or in another tool's framing; nothing for other contents. Throws Error
/// for damage.
std::optional<std::vector<BinaryImage>> readAnyBinary(ByteView contents);

Error notABinary(const fs::path& file, bool isEmpty);

/// Throws Error, naming the file, for one that is damaged or no binary.
std::vector<BinaryImage> readBinaryFile(const fs::path& file);

} // namespace kp

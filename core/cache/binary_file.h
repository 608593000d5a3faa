#pragma once

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/binary/binary.h"

namespace kp {

/// The binary inside a file of CuPy's or of the ComputeCache, by its contents alone; nothing for any other file. Throws
/// Error for one that is damaged.
std::optional<Bytes> unframeBinary(ByteView file);

/// The images in a CUBIN, PTX or fatbin, bare or in another tool's framing; nothing for other contents. Throws Error
/// for damage.
std::optional<std::vector<BinaryImage>> readAnyBinary(ByteView contents);

Error notABinary(const fs::path& file, bool isEmpty);

/// Throws Error, naming the file, for one that is damaged or no binary.
std::vector<BinaryImage> readBinaryFile(const fs::path& file);

} // namespace kp

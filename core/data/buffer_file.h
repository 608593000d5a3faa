#pragma once

#include "core/base/files.h"
#include "core/data/buffer_spec.h"

namespace kp {

/// Gives `count` whole elements from `first` on.
using ElementReader = std::function<Bytes(std::uint64_t first, std::uint64_t count)>;

/// Throws Error when saveBuffer() would refuse this file's ending or folder, so that a run need not be wasted.
void requireSavable(const BufferSpec& spec, const fs::path& file);

/// Gives the bytes of a `.npy` file to `write`, part by part.
void writeNpy(const BufferSpec& spec, const ElementReader& read, const std::function<void(ByteView)>& write);

/// Of the contents that a buffer starts with. The spec must outlive it.
ElementReader initialElementsOf(const BufferSpec& spec);

/// Writes `.npy`, `.csv`, `.png` or the raw bytes of `.bin`, atomically. In `.npy` a vector type adds a last
/// dimension, another struct becomes a record, and the floats that NumPy lacks widen exactly to float32.
/// Gives a remark for the user where a picture could not keep the values, and otherwise nothing.
std::string saveBuffer(const BufferSpec& spec, const ElementReader& read, const fs::path& file);

} // namespace kp

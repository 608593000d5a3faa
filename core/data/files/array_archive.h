#pragma once

#include "core/data/files/stored_array.h"

/// Files that hold several arrays by name.
namespace kp {

struct ArrayChoice {
    std::string key; ///< Where it is empty, the only array is taken, or else the one with the buffer's name.
    std::string buffer;
};

// Each throws Error, listing the names where none is chosen.

/// Unpacks the array now, into memory.
StoredArray openNpz(const OpenFile& file, const ArrayChoice& choice);
/// Reads the values on demand.
StoredArray openSafetensors(const std::shared_ptr<const OpenFile>& file, const ArrayChoice& choice);

} // namespace kp

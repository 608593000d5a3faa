#pragma once

#include "core/data/files/stored_array.h"

namespace kp {

struct ConversionOptions {
    /// Round, and clamp to the type's range, rather than refuse a value that the type cannot hold.
    bool isLossy = false;
    std::optional<double> scale;
};

/// Gives `spec`, which has its name and element, the shape and the contents of a file's array. A struct takes the
/// fields of its own names where the file has them all, and otherwise the numbers in their order.
/// Throws Error where they do not divide into elements. Reading throws Error, naming the element, for a lost value.
void fillFromArray(BufferSpec& spec, const StoredArray& stored, const ConversionOptions& options);

} // namespace kp

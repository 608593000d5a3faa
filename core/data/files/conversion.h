#pragma once

#include "core/data/files/stored_array.h"

namespace kp {

struct ConversionOptions {
    /// Round, and clamp to the type's range, rather than refuse a value that the type cannot hold.
    bool isLossy = false;
    std::optional<double> scale;
    std::vector<std::string> fields; ///< To take these alone, by name or by number from 0.
    bool trustsOrder = false;        ///< Of the fields, where only some of their names are the element's.
};

/// Gives `spec`, which has its name and element, the shape and the contents of a file's array. A struct takes the
/// fields of its own names, in any case, where the file has them all, and otherwise the numbers in their order.
/// Throws Error where they do not divide into elements, or their order contradicts a name. Reading throws Error, naming
/// the element, for a lost value.
void fillFromArray(BufferSpec& spec, const StoredArray& stored, const ConversionOptions& options);

} // namespace kp

#pragma once

#include "core/data/files/stored_array.h"

namespace kp {

inline constexpr std::string_view npyMagic = "\x93NUMPY";

/// Reads the header now and the values on demand. A complex number has the lanes real and imag, and a long double
/// becomes a double. Throws Error.
StoredArray openNpy(const std::shared_ptr<const OpenFile>& file);

} // namespace kp

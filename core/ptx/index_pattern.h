#pragma once

#include "core/types/kernel.h"

namespace kp {

/// Follows thread and block indices through the straight-line arithmetic of one PTX entry's body, to learn how the
/// kernel spreads over its buffers. It only steers guesses, and learns nothing from code that it cannot follow.
IndexPattern readIndexPattern(std::string_view body, std::size_t parameterCount);

} // namespace kp

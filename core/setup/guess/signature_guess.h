#pragma once

#include "core/types/kernel.h"

#include <span>

namespace kp {

/// Gives types and names to parameters that have only sizes. A mangled symbol holds the true types. Otherwise `ptx`,
/// which may be empty, shows pointers and floats. Without either, 8 bytes are taken for a float* and fewer for an
/// integer. The first integer that can hold a size is called n.
void guessParameters(std::span<Kernel> kernels, std::string_view ptx);

} // namespace kp

#pragma once

#include "core/ptx/outline.h"

#include <span>

namespace kp {

/// Sets each kernel's name from its symbol. Only overloaded kernels keep their parameter types.
void nameKernels(std::span<Kernel> kernels);

/// Named, with parameters that are right in size alone and no resources.
std::vector<Kernel> kernelsOf(const PtxOutline& outline);

} // namespace kp

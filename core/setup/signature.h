#pragma once

#include "core/types/kernel.h"

/// The types that a binary does not record, written as a C parameter list: "int n, const float* x".
namespace kp {

/// One parameter; its name may be left out. It knows C's scalars, those of <cstdint>, half, bfloat16, the vector types,
/// pointers and `struct { int n; float* data; }`. `byte raw[24]` is 24 bytes passed by value. Throws Error.
Parameter parseParameter(std::string_view text);

/// The kernel with these parameters in place of its own. Throws SetupError for a list that is malformed, or whose
/// count or sizes are not the kernel's.
Kernel withSignature(const Kernel& kernel, std::string_view signature);

/// The kernel's parameters as withSignature() reads them. For a kernel of a binary's Build, that is the guess.
std::string guessedSignature(const Kernel& kernel);

} // namespace kp

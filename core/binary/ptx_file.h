#pragma once

#include "core/binary/binary.h"

namespace kp {

bool startsAsPtx(std::string_view start);

/// Looks only at the header, the braces and the end. A module cut exactly between two functions passes for whole.
BinarySummary summarizePtx(std::string_view text);
BinaryImage readPtx(std::string_view text);

/// "CUDA 13.0" from a text with the banner of one of NVIDIA's compilers; empty without one.
std::string releaseNamedIn(std::string_view text);

} // namespace kp

#pragma once

#include "core/source/scan/preprocessor.h"

/// The macros that nvcc has from the host's compiler and from the C library, and that NVRTC lacks.
namespace kp::adapt {

struct SystemMacro {
    /// nvcc includes <limits.h>, <math.h>, <stdio.h> and <stdlib.h> by itself, but not these two.
    enum class Header { None, Float, Integers };

    std::string_view name;
    std::string text;
    Header header = Header::None;
    std::string_view parameters; ///< With their parentheses.

    bool isDefinedAfter(std::span<const scan::Include> includes) const;
};

/// Null for one whose value Kernelpad does not know.
const SystemMacro* findSystemMacro(std::string_view name);

/// Whether the name is of a family that the host's compiler and its libraries define, with values of their own.
bool isOfHostSystem(std::string_view name);

} // namespace kp::adapt

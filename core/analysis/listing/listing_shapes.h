#pragma once

#include "core/analysis/listing/listing.h"

namespace kp {

/// What a line says once the numbers of its registers and labels are taken out. Each is a hash.
struct LineShape {
    std::uint64_t operation = 0; ///< The opcode without its modifiers.
    std::uint64_t text = 0;
    std::uint64_t value = 0; ///< The text, and the values of the lines that it reads from.
    /// For each register that it reads, the line that last wrote it; -1 where that is not certain.
    std::vector<int> inputs;
};

/// One for each of the listing's lines.
std::vector<LineShape> shapesOf(const Listing& listing);

/// The symbol's name in C++ without parameter lists, or the namespace in which nvcc hides what is static. It outlasts
/// a change of signature.
std::string lastingName(std::string_view symbol);

} // namespace kp

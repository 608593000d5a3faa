#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace kp {

/// The lines, rising, that hold a `return`, or a statement that looks like a macro and so might hide one.
/// Nothing where a macro of the source itself holds one, or where #line has changed the numbers.
std::optional<std::vector<int>> linesThatMayReturn(std::string_view source);

/// The lines, rising, that may index a pointer which is made on the spot, as `((float*)tile)[i]` and `(&v.x)[i]` do.
std::vector<int> linesWithPointerCasts(std::string_view source);

} // namespace kp

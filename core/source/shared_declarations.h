#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kp {

/// What the name of each variable that withSharedDescribed() adds starts with.
inline constexpr std::string_view sharedDescriptionPrefix = "__kernelpad_shared";

/// NVRTC leaves a function's `__shared__` variables out of the debug information. This repeats each declaration, on
/// its last line, as the members of a struct, and declares an unused pointer to that. So their types are described,
/// and neither the code nor any line's number changes. Nothing where the source has no such declaration.
std::optional<std::string> withSharedDescribed(std::string_view source);

} // namespace kp

#pragma once

#include <string_view>

namespace kp {

/// Whether the text itself has a body for main(), whatever its conditions and its headers.
bool definesMain(std::string_view source);

} // namespace kp

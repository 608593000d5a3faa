#pragma once

#include <string>
#include <string_view>

namespace kp {

/// A cell for text that a user wrote. It is quoted where it must be, and gets an apostrophe before anything that a
/// spreadsheet would take for a formula. A plain number stays a number.
std::string csvCell(std::string_view text);

} // namespace kp

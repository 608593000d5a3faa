#pragma once

#include <string>
#include <string_view>

namespace kp {

/// The bytes to write over a TOML file that held `formerBytes`: `text`, with that file's comments, encoding and line
/// endings. A comment stays with its key or table, or moves on to the next where that is gone. A key whose value is
/// unchanged keeps its spelling.
std::string keepingComments(const std::string& text, std::string formerBytes);

} // namespace kp

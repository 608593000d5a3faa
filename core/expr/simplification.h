#pragma once

#include "core/types/number.h"

#include <string>
#include <string_view>
#include <vector>

namespace kp {

/// The expression with its constant parts worked out, `(a + b - 1) / b` as cdiv(a, b), and no needless parentheses.
/// Throws Error for a text that is no expression.
std::string simplified(std::string_view text);

/// What the expression is a product of, each simplified; else the expression itself. Throws Error likewise.
std::vector<std::string> factorsOf(std::string_view text);

/// Nothing for a text that uses a name, or is no expression.
std::optional<Number> constantValueOf(std::string_view text);

} // namespace kp

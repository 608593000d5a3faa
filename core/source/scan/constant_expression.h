#pragma once

#include "core/source/scan/lexeme.h"

#include <functional>
#include <optional>
#include <variant>

namespace kp::scan {

/// Integers of every width are held in 64 bits with a sign, which serves for conditions.
using Constant = std::variant<std::int64_t, double>;

double toReal(const Constant& number);

/// Gives the value of the operand that starts with the name at `at`, and moves `at` past that operand.
using NameReader = std::function<std::optional<Constant>(std::size_t& at)>;

/// The value of a C expression. Nothing where it is malformed, has an unknown operand, or overflows.
std::optional<Constant> evaluate(Lexemes expression, const NameReader& readName);

} // namespace kp::scan

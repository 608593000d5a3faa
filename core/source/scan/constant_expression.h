#pragma once

#include "core/source/scan/lexeme.h"

#include <functional>
#include <optional>
#include <variant>

namespace kp::scan {

/// Integers of every width are held in 64 bits with a sign, which serves for conditions and for sizes.
using Constant = std::variant<std::int64_t, double>;

double toReal(const Constant& number);
/// Nothing for a real number that no integer is near.
std::optional<std::int64_t> toInteger(const Constant& number);

struct ArithmeticType {
    unsigned bytes = 0;
    bool isReal = false;
    bool isUnsigned = false;

    /// From "const unsigned int" or "std::size_t". Nothing for any other kind of type.
    static std::optional<ArithmeticType> named(Lexemes words);
    std::optional<Constant> convert(const Constant& number) const;
};

/// Gives the value of the operand that starts with the name at `at`, and moves `at` past that operand.
using NameReader = std::function<std::optional<Constant>(std::size_t& at)>;

/// The value of a C expression. Nothing where it is malformed, has an unknown operand, or overflows.
std::optional<Constant> evaluate(Lexemes expression, const NameReader& readName);

} // namespace kp::scan

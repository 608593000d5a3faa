#pragma once

#include "core/base/enum_names.h"
#include "core/types/number.h"

#include <string_view>

namespace kp {

enum class DecimalMark { Point, Comma };

constexpr auto enumNames(DecimalMark /*tag*/) {
    return EnumNames<DecimalMark, 2>{{{DecimalMark::Point, "point"}, {DecimalMark::Comma, "comma"}}};
}

/// Reads a number as a spreadsheet shows it: with grouped thousands, a currency or percent sign, or in brackets for a
/// loss. TRUE and FALSE are 1 and 0. Nothing for any other text.
std::optional<Number> readCellNumber(std::string_view cell, DecimalMark mark);

/// With either mark.
bool isCellNumber(std::string_view cell);

/// What programs write for a value that they lack, such as NA or #DIV/0!.
bool isMissingValue(std::string_view cell);

/// No number, but more likely a value than a name: "1.5f", "12 kg", "[1".
bool resemblesNumber(std::string_view cell);

} // namespace kp

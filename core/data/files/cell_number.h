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

} // namespace kp

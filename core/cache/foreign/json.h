#pragma once

#include "core/cache/item.h"

/// JSON as Python writes it, which may have NaN and Infinity for numbers.
namespace kp::foreign {

/// False too for one of over 1 MiB.
bool isJsonObject(std::string_view text);

/// The members of an object that isJsonObject(), in their order. A string loses its quotes, a flat list its brackets,
/// and null is empty. Any other value stays as it was written.
std::vector<NamedContents> readJsonMembers(std::string_view text);

} // namespace kp::foreign

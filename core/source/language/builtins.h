#pragma once

#include "core/source/language/names.h"

#include <vector>

namespace kp::language {

/// Built-ins that live in one place.
struct BuiltinSet {
    std::string scope;  ///< The namespace or the type that they belong to; empty for global names.
    std::string header; ///< What must be included for them; empty where nothing must.
    std::vector<Name> names;
};

/// In a signature, T stands for any of the types that the function has an overload for.
const std::vector<BuiltinSet>& builtins();

/// C++'s own words that name no type, parted by spaces.
extern const char* const languageWords;
/// Those, and the fundamental types.
const std::vector<Name>& keywords();

} // namespace kp::language

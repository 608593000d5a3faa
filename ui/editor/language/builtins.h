#pragma once

#include "ui/kit/picker/name.h"

#include <vector>

namespace kp::ui {

inline constexpr const char* groupsNamespace = "cooperative_groups";

/// Built-ins that live in one place.
struct BuiltinSet {
    QString scope;  ///< The namespace or the type that they belong to; empty for global names.
    QString header; ///< What must be included for them; empty where nothing must.
    std::vector<Name> names;
};

/// In a signature, T stands for any of the types that the function has an overload for.
const std::vector<BuiltinSet>& builtins();

/// C++'s own words, parted by spaces: those that name no type, and those that do.
extern const char* const languageWords;
extern const char* const fundamentalTypeWords;
const std::vector<Name>& keywords();

} // namespace kp::ui

#pragma once

#include "core/ptx/module.h"
#include "core/ptx/reader.h"

namespace kp::ptx {

/// Whether the token is a state space, or anything else that a variable's declaration can open with.
bool startsVariable(std::string_view token);

/// One declaration, which can name several variables, through its semicolon.
std::vector<Variable> takeVariables(Reader& reader, bool isExternal);

/// A list in parentheses; none where no parenthesis follows.
std::vector<Variable> takeParameters(Reader& reader);

/// Skips `.attribute(...)` if it comes next.
bool skipAttribute(Reader& reader);

} // namespace kp::ptx

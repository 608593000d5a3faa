#pragma once

#include "core/compile/compiler.h"

#include <set>

namespace kp {

/// The host's functions and variables that a linker's log says are missing.
std::set<std::string> undefinedNamesIn(std::string_view log);

/// What is missing or defined twice, in host or device code, on the line that the linker gives.
std::vector<Diagnostic> parseLinkErrors(std::string_view log, std::span<const CompileRequest> sources);

} // namespace kp

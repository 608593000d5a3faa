#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kp {

struct ModifierHelp {
    std::string term; ///< ".global".
    std::string meaning;
};

struct AssemblyHelp {
    std::string term;
    std::string meaning;
    std::vector<ModifierHelp> modifiers; ///< Those of an opcode that are known.
};

/// For "ld.global.f32" or "LDG.E.64": the case tells PTX from SASS.
std::optional<AssemblyHelp> opcodeHelp(std::string_view opcode);

/// For the word at this byte of a line of PTX or SASS: an opcode, a guard, a directive, a special register, a float in
/// hexadecimal, a constant bank or a mangled name.
std::optional<AssemblyHelp> assemblyHelpAt(std::string_view line, std::size_t column);

} // namespace kp

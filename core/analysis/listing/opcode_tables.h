#pragma once

#include <string_view>

/// Each line of a table is some terms with spaces between them, then ": ", then what they mean. A modifier's term may
/// be "OPCODE/MODIFIER", which holds for that opcode alone.
namespace kp {

struct HelpTables {
    std::string_view opcodes;
    std::string_view modifiers;
    std::string_view operands; ///< With PTX's directives. "R#" is R with any number, and "c[]" is c with an index.
};

extern const HelpTables ptxHelpTables;
extern const HelpTables sassHelpTables;

} // namespace kp

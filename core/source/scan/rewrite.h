#pragma once

#include "core/source/scan/preprocessor.h"
#include "core/source/scan/selection.h"

namespace kp::scan {

enum class Edit : std::uint8_t {
    Keep,
    Remove,
    Drop,      ///< A word of device code that means nothing and that NVRTC refuses: `register`.
    Constexpr, ///< In place of `const`, without which NVRTC computes no constant from a real number.
    Semicolon, ///< In place of a function's body.
    Trap,      ///< Likewise, or in place of the ';' that it has instead.
};

/// One for each lexeme.
std::vector<Edit> editsFor(const Code& code, const Declarations& declarations, std::span<const Verdict> verdicts);

struct LineSpan {
    int first = 0;
    int last = 0;
};

struct RewrittenFile {
    std::string text; ///< Every line keeps its number.
    std::vector<LineSpan> hostLines;
};

/// Overwrites with spaces what is left out, and the `dropped` directives. Other directives stay, and so does
/// whatever an #if leaves out. A macro's call that gave both host and device code is replaced by the latter.
/// Gives one for each of the unit's files.
std::vector<RewrittenFile> rewrite(const Unit& unit, std::span<const Edit> edits, Lexemes dropped);

} // namespace kp::scan

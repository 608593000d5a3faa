#pragma once

#include "core/base/text.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kp::scan {

using Index = std::uint32_t;

enum class LexemeKind : std::uint8_t { Name, Number, Literal, Sign, Directive };

/// A token as the compiler sees it, except that ">>" is two, since it may close two lists of template arguments.
struct Lexeme {
    std::string_view text;
    LexemeKind kind = LexemeKind::Sign;
    bool followsSpace = false;
    bool isExpanded = false; ///< It came out of a macro.
    bool isPainted = false;  ///< It named a macro inside that macro's expansion, and is never expanded.
    bool isDoubtful = false; ///< It stands under an #if that the compiler might decide otherwise.
    /// The lexemes of a file that it was made from: itself, or the whole call of a macro.
    Index file = 0;
    Index first = 0;
    Index last = 0;

    bool isName() const { return kind == LexemeKind::Name; }
};

using Lexemes = std::span<const Lexeme>;

/// Accepts any text. The lexemes point into it.
std::vector<Lexeme> lex(std::string_view text, Index file = 0);

/// On one line, with a space wherever the source had any.
std::string spell(Lexemes lexemes);

/// With capitals and no small letters, as macros are spelled.
bool isInCapitals(std::string_view name);

/// Tells the line of any part of a text.
class LineTable {
public:
    explicit LineTable(std::string_view text);

    /// From 1. `part` must point into the text.
    int lineOf(std::string_view part) const;
    /// Quicker, for a part that is on `earlier` or a few lines below it.
    int lineFrom(int earlier, std::string_view part) const;

private:
    std::vector<const char*> m_starts;
};

} // namespace kp::scan

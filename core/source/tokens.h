#pragma once

#include <string_view>
#include <vector>

namespace kp {

enum class TokenKind {
    Word,      ///< A name, a keyword or a number.
    Literal,   ///< A string or a character.
    Sign,      ///< One character of punctuation.
    Directive, ///< A whole preprocessor line, with its continuations.
};

struct Token {
    TokenKind kind;
    std::string_view text; ///< Points into the source.
};

/// Splits C++ text coarsely, without comments and white space. Any text is accepted, and the time is linear.
std::vector<Token> tokenize(std::string_view source);

/// Of the backslash and line end that `text` starts with, or else 0. As in GCC, spaces may stand between the two.
std::size_t lengthOfContinuation(std::string_view text);

/// Of the comment or the token that `text` starts with, or else 1. A directive does not count as one token here.
std::size_t lengthOfFirstPiece(std::string_view text);

} // namespace kp

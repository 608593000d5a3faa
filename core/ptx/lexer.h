#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kp::ptx {

/// Splits any text into PTX's tokens, without comments, and never fails. A token is a name with all its dotted parts
/// ("ld.global.L2::128B.f32", "%tid.x"), one directive (".reg" of ".reg.b32"), a number, a quoted string or a sign.
class Lexer {
public:
    explicit Lexer(std::string_view text) : m_text(text) { take(); }

    /// Empty at the end.
    std::string_view peek() const { return m_next; }
    std::string_view peekSecond() const;
    std::string_view take();
    bool accept(std::string_view token) { return m_next == token && !take().empty(); }

    /// The text that follows peek().
    std::string_view rest() const { return m_text.substr(m_position); }
    /// Of peek(), from 1.
    std::uint32_t line() const { return m_line; }

private:
    char at(std::size_t position) const { return position < m_text.size() ? m_text[position] : '\0'; }
    void skipBlanks();
    std::size_t endOfToken() const;
    std::size_t endOfWord(bool takesDots) const;
    std::size_t endOfNumber() const;
    std::size_t endOfString() const;

    std::string_view m_text;
    std::string_view m_next;
    std::size_t m_position = 0;
    std::uint32_t m_line = 1;
};

bool isName(std::string_view token);
bool isDirective(std::string_view token);
bool isNumber(std::string_view token);
/// False for one that lacks its closing quote.
bool isString(std::string_view token);

/// What a token for which isString() holds stands for.
std::string unquoted(std::string_view token);

} // namespace kp::ptx

#include "core/ptx/lexer.h"

#include <algorithm>
#include <charconv>
#include <utility>

namespace kp::ptx {
namespace {

constexpr bool isDecimalDigit(char character) {
    return character >= '0' && character <= '9';
}

constexpr bool isWordCharacter(char character) {
    const char lower = static_cast<char>(character | 0x20);
    return (lower >= 'a' && lower <= 'z') || isDecimalDigit(character) || character == '_' || character == '$';
}

constexpr bool isBlank(char character) {
    return character == ' ' || (character >= '\t' && character <= '\r') || character == '\0';
}

bool isSignOfTwo(char first, char second) {
    if (second == '=')
        return first == '<' || first == '>' || first == '=' || first == '!';
    return first == second && (first == '<' || first == '>' || first == '&' || first == '|');
}

/// Removes what follows a backslash from `text`, which is not empty, and gives the character that it stands for.
char takeEscape(std::string_view& text) {
    const bool isHex = text.front() == 'x';
    const std::string_view digits = isHex ? text.substr(1, 2) : text.substr(0, 3);
    unsigned code = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), code, isHex ? 16 : 8);
    if (error == std::errc{}) {
        text.remove_prefix(end - text.data());
        return static_cast<char>(code);
    }
    const char letter = text.front();
    text.remove_prefix(1);
    const std::size_t index = std::string_view("bfnrt").find(letter);
    return index == std::string_view::npos ? letter : "\b\f\n\r\t"[index];
}

} // namespace

std::string_view Lexer::peekSecond() const {
    Lexer ahead = *this;
    ahead.take();
    return ahead.peek();
}

std::string_view Lexer::take() {
    skipBlanks();
    const std::size_t start = m_position;
    if (start < m_text.size())
        m_position = endOfToken();
    return std::exchange(m_next, m_text.substr(start, m_position - start));
}

void Lexer::skipBlanks() {
    while (m_position < m_text.size()) {
        const char character = m_text[m_position];
        if (isBlank(character)) {
            m_line += character == '\n' ? 1 : 0;
            ++m_position;
        } else if (character == '/' && at(m_position + 1) == '/') {
            m_position = std::min(m_text.find('\n', m_position), m_text.size());
        } else if (character == '/' && at(m_position + 1) == '*') {
            const std::size_t end = std::min(m_text.find("*/", m_position + 2), m_text.size() - 2) + 2;
            m_line += static_cast<std::uint32_t>(std::count(m_text.begin() + m_position, m_text.begin() + end, '\n'));
            m_position = end;
        } else {
            return;
        }
    }
}

std::size_t Lexer::endOfToken() const {
    const char first = m_text[m_position];
    const char second = at(m_position + 1);
    if (isDecimalDigit(first) || (first == '.' && isDecimalDigit(second)))
        return endOfNumber();
    if (isWordCharacter(first) || (first == '%' && isWordCharacter(second)))
        return endOfWord(true);
    if (first == '.')
        return endOfWord(false);
    if (first == '"')
        return endOfString();
    return m_position + (isSignOfTwo(first, second) ? 2 : 1);
}

std::size_t Lexer::endOfWord(bool takesDots) const {
    std::size_t end = m_position + 1;
    for (;;) {
        while (isWordCharacter(at(end)))
            ++end;
        if (takesDots && at(end) == '.' && isWordCharacter(at(end + 1)))
            end += 2;
        else if (at(end) == ':' && at(end + 1) == ':' && isWordCharacter(at(end + 2)))
            end += 3;
        else
            return end;
    }
}

std::size_t Lexer::endOfNumber() const {
    std::size_t end = m_position;
    while (isDecimalDigit(at(end)) || at(end) == '.')
        ++end;
    if ((at(end) == 'e' || at(end) == 'E') && (at(end + 1) == '+' || at(end + 1) == '-'))
        end += 2;
    while (isWordCharacter(at(end)))
        ++end;
    return end;
}

std::size_t Lexer::endOfString() const {
    std::size_t end = m_position + 1;
    for (; end < m_text.size() && m_text[end] != '\n'; ++end) {
        if (m_text[end] == '"')
            return end + 1;
        if (m_text[end] == '\\' && end + 1 < m_text.size() && m_text[end + 1] != '\n')
            ++end;
    }
    return end;
}

bool isName(std::string_view token) {
    if (token.starts_with('%'))
        return token.size() > 1;
    return !token.empty() && isWordCharacter(token.front()) && !isDecimalDigit(token.front());
}

bool isDirective(std::string_view token) {
    return token.size() > 1 && token[0] == '.' && !isDecimalDigit(token[1]);
}

bool isNumber(std::string_view token) {
    return !token.empty() && isDecimalDigit(token[token.size() > 1 && token[0] == '.' ? 1 : 0]);
}

bool isString(std::string_view token) {
    return token.size() >= 2 && token.front() == '"' && token.back() == '"';
}

std::string unquoted(std::string_view token) {
    std::string plain;
    for (std::string_view text = token.substr(1, token.size() - 2); !text.empty();) {
        const char character = text.front();
        text.remove_prefix(1);
        plain += character == '\\' && !text.empty() ? takeEscape(text) : character;
    }
    return plain;
}

} // namespace kp::ptx

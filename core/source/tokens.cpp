#include "core/source/tokens.h"

#include "core/base/text.h"

#include <string>

namespace kp {
namespace {

class Scanner {
public:
    explicit Scanner(std::string_view source) : m_source(source) {}

    std::vector<Token> scan() {
        std::vector<Token> tokens;
        bool isLineStart = true;
        while (skipBlank()) {
            const std::size_t start = m_at;
            if (peek() == '\n') {
                ++m_at;
                isLineStart = true;
                continue;
            }
            const TokenKind kind =
                isLineStart && (peek() == '#' || endOfPair(m_at, '%', ':') != npos) ? skipDirective() : skipToken();
            tokens.push_back({kind, m_source.substr(start, m_at - start)});
            isLineStart = false;
        }
        return tokens;
    }

    std::size_t skipPiece() {
        if (!skipComment())
            skipToken();
        return std::min(m_at, m_source.size());
    }

private:
    char peek(std::size_t ahead = 0) const { return m_at + ahead < m_source.size() ? m_source[m_at + ahead] : '\n'; }

    void skipPast(std::string_view end) {
        const auto found = m_source.find(end, m_at);
        m_at = found == std::string_view::npos ? m_source.size() : found + end.size();
    }

    std::size_t afterContinuations(std::size_t at) const {
        while (const std::size_t length = lengthOfContinuation(m_source.substr(std::min(at, m_source.size()))))
            at += length;
        return at;
    }

    bool skipContinuation() {
        const std::size_t start = m_at;
        m_at = peek() == '\\' ? afterContinuations(m_at) : m_at;
        return m_at != start;
    }

    /// Past these two characters at `at`, between which a line may be continued; or else npos.
    std::size_t endOfPair(std::size_t at, char first, char second) const {
        if (at >= m_source.size() || m_source[at] != first)
            return npos;
        at = afterContinuations(at + 1);
        return at < m_source.size() && m_source[at] == second ? at + 1 : npos;
    }

    bool skipComment() {
        if (const std::size_t inside = endOfPair(m_at, '/', '*'); inside != npos) {
            std::size_t star = m_source.find('*', inside);
            while (star != npos && endOfPair(star, '*', '/') == npos)
                star = m_source.find('*', star + 1);
            m_at = std::min(endOfPair(star, '*', '/'), m_source.size());
            return true;
        }
        if (endOfPair(m_at, '/', '/') == npos)
            return false;
        while (peek() != '\n') {
            if (!skipContinuation())
                ++m_at;
        }
        return true;
    }

    /// Stops at a token or a line end. Returns false at the end of the source.
    bool skipBlank() {
        while (m_at < m_source.size()) {
            if (peek() == ' ' || peek() == '\t' || peek() == '\r' || peek() == '\f' || peek() == '\v')
                ++m_at;
            else if (!skipComment() && !skipContinuation())
                return true;
        }
        return false;
    }

    TokenKind skipDirective() {
        while (skipBlank() && peek() != '\n')
            skipToken();
        return TokenKind::Directive;
    }

    TokenKind skipToken() {
        if (peek() == '"' || peek() == '\'')
            return skipQuoted();
        const std::size_t start = m_at++;
        if (!isIdentifierCharacter(m_source[start]))
            return TokenKind::Sign;
        while (isIdentifierCharacter(peek()) || (peek() == '\'' && isDigit(m_source[start])))
            ++m_at;
        const std::string_view word = m_source.substr(start, m_at - start);
        const bool isRawPrefix = word == "R" || word == "LR" || word == "uR" || word == "UR" || word == "u8R";
        return isRawPrefix && peek() == '"' ? skipRawString() : TokenKind::Word;
    }

    TokenKind skipQuoted() {
        const char closing = m_source[m_at++];
        while (peek() != closing && peek() != '\n') {
            if (!skipContinuation())
                m_at += peek() == '\\' ? 2 : 1;
        }
        if (peek() == closing)
            ++m_at;
        return TokenKind::Literal;
    }

    TokenKind skipRawString() {
        constexpr std::size_t longestDelimiter = 16;
        const std::string_view start = m_source.substr(m_at + 1, longestDelimiter + 1);
        const auto opening = start.find('(');
        if (opening == std::string_view::npos)
            return skipQuoted();
        skipPast(std::string(")").append(start.substr(0, opening)).append("\""));
        return TokenKind::Literal;
    }

    std::string_view m_source;
    std::size_t m_at = 0;
};

} // namespace

std::vector<Token> tokenize(std::string_view source) {
    return Scanner(source).scan();
}

std::size_t lengthOfContinuation(std::string_view text) {
    if (!text.starts_with('\\'))
        return 0;
    const std::size_t end = text.find_first_not_of(" \t\r", 1);
    return end == npos ? text.size() : (text[end] == '\n' ? end + 1 : 0);
}

std::size_t lengthOfFirstPiece(std::string_view text) {
    return text.empty() ? 0 : Scanner(text).skipPiece();
}

} // namespace kp

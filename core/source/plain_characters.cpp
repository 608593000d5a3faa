#include "core/source/plain_characters.h"

#include "core/base/unicode.h"
#include "core/source/tokens.h"

#include <algorithm>
#include <array>

namespace kp {
namespace {

struct Replacement {
    std::string_view typographic;
    std::string_view plain;
};

// clang-format off
constexpr std::array<Replacement, 46> replacements{{
    {"\u00A0", " "}, {"\u2002", " "}, {"\u2003", " "}, {"\u2005", " "}, {"\u2007", " "}, {"\u2009", " "},
    {"\u200A", " "}, {"\u202F", " "}, {"\u3000", " "},
    {"\u00AD", ""}, {"\u200B", ""}, {"\u200C", ""}, {"\u200D", ""}, {"\u2060", ""}, {"\uFEFF", ""},
    {"\u201C", "\""}, {"\u201D", "\""}, {"\u201E", "\""}, {"\u2033", "\""}, {"\u2018", "'"}, {"\u2019", "'"},
    {"\u2010", "-"}, {"\u2011", "-"}, {"\u2013", "-"}, {"\u2212", "-"}, {"\u2014", "--"},
    {"\u2217", "*"}, {"\u00D7", "*"}, {"\u02C6", "^"}, {"\u02DC", "~"}, {"\u2026", "..."},
    {"\uFB00", "ff"}, {"\uFB01", "fi"}, {"\uFB02", "fl"}, {"\uFB03", "ffi"}, {"\uFB04", "ffl"},
    // As Windows-1252 spells them.
    {"\xA0", " "}, {"\xAD", ""}, {"\x93", "\""}, {"\x94", "\""}, {"\x91", "'"}, {"\x92", "'"}, {"\x96", "-"},
    {"\x97", "--"}, {"\x85", "..."}, {"\xD7", "*"}}};
// clang-format on

bool isAsciiByte(char character) {
    return static_cast<unsigned char>(character) < 0x80;
}

const Replacement* replacementAt(std::string_view text) {
    if (isAsciiByte(text.front()))
        return nullptr;
    const auto* found = std::ranges::find(replacements, firstCharacter(text), &Replacement::typographic);
    return found == replacements.end() ? nullptr : found;
}

class Rewriter {
public:
    explicit Rewriter(std::string_view source) : m_rest(source) {}

    std::string rewrite() {
        while (!m_rest.empty()) {
            const Replacement* replacement = replacementAt(m_rest);
            const bool isQuote = replacement != nullptr && (replacement->plain == "\"" || replacement->plain == "'");
            if (isQuote)
                convertLiteral(*replacement);
            else if (replacement != nullptr)
                replace(*replacement);
            else if (m_rest.starts_with('"') && isClosedTypographically())
                convertLiteral({"\"", "\""});
            else
                copy(lengthOfUntouched());
        }
        return std::move(m_result);
    }

private:
    void copy(std::size_t count) {
        m_result += m_rest.substr(0, count);
        m_rest.remove_prefix(std::min(count, m_rest.size()));
    }

    void replace(const Replacement& replacement) {
        m_result += replacement.plain;
        m_rest.remove_prefix(replacement.typographic.size());
    }

    /// A word ends at a character outside ASCII, which a comment or a string does not.
    std::size_t lengthOfUntouched() const {
        if (!isAsciiByte(m_rest.front()))
            return firstCharacter(m_rest).size();
        const std::string_view piece = m_rest.substr(0, lengthOfFirstPiece(m_rest));
        const bool isWord = piece.find_first_of("/\"'") == std::string_view::npos;
        return isWord ? std::find_if_not(piece.begin(), piece.end(), isAsciiByte) - piece.begin() : piece.size();
    }

    bool isClosedTypographically() const {
        const std::string_view literal = m_rest.substr(0, lengthOfFirstPiece(m_rest));
        return literal.size() == 1 || !literal.ends_with('"');
    }

    /// Either kind of quote may close it.
    void convertLiteral(const Replacement& opening) {
        replace(opening);
        while (!m_rest.empty() && m_rest.front() != '\n') {
            const Replacement* replacement = replacementAt(m_rest);
            if (replacement != nullptr && replacement->plain == opening.plain) {
                replace(*replacement);
                return;
            }
            const bool closes = m_rest.starts_with(opening.plain);
            copy(m_rest.front() == '\\' ? 2 : firstCharacter(m_rest).size());
            if (closes)
                return;
        }
    }

    std::string_view m_rest;
    std::string m_result;
};

} // namespace

std::string withPlainCharacters(std::string_view source) {
    return isAscii(source) ? std::string(source) : Rewriter(source).rewrite();
}

} // namespace kp

#include "core/source/scan/lexeme.h"

#include "core/base/text.h"
#include "core/source/tokens.h"

namespace kp::scan {
namespace {

bool isLongSign(std::string_view text) {
    if (text.size() == 2 && text[1] == '=')
        return contains("+-*/%&|^<>=!", text.substr(0, 1));
    return isAmong(text, {"::", "->", "++", "--", "&&", "||", "<<", "##", "..", "...", "<<<", "<<="});
}

LexemeKind kindOf(const Token& token) {
    switch (token.kind) {
    case TokenKind::Word:
        return isDigit(token.text.front()) ? LexemeKind::Number : LexemeKind::Name;
    case TokenKind::Literal:
        return LexemeKind::Literal;
    case TokenKind::Directive:
        return LexemeKind::Directive;
    case TokenKind::Sign:
        break;
    }
    return LexemeKind::Sign;
}

/// Joins `next`, which touches `lexeme`, to it where the two are one token.
bool absorb(Lexeme& lexeme, std::string_view next, LexemeKind nextKind) {
    using enum LexemeKind;
    const std::string_view both(lexeme.text.data(), lexeme.text.size() + next.size());
    const bool isWord = nextKind == Name || nextKind == Number;
    if (lexeme.kind == Number) {
        const bool endsInExponent = contains(lexeme.text.starts_with("0x") ? "pP" : "eE", {&lexeme.text.back(), 1});
        if (!isWord && next != "." && !(endsInExponent && (next == "+" || next == "-")))
            return false;
    } else if (lexeme.text == "." && nextKind == Number) {
        lexeme.kind = Number;
    } else if (lexeme.kind == Name && nextKind == Literal && isAmong(lexeme.text, {"L", "u", "U", "u8"})) {
        lexeme.kind = Literal;
    } else if (!(lexeme.kind == Name && isWord) && !(lexeme.kind == Sign && nextKind == Sign && isLongSign(both))) {
        return false;
    }
    lexeme.text = both;
    return true;
}

} // namespace

std::vector<Lexeme> lex(std::string_view text, Index file) {
    const std::vector<Token> tokens = tokenize(text);
    std::vector<Lexeme> lexemes;
    lexemes.reserve(tokens.size());
    for (const Token& token : tokens) {
        const LexemeKind kind = kindOf(token);
        const bool touches = !lexemes.empty() && lexemes.back().text.end() == token.text.begin();
        if (touches && absorb(lexemes.back(), token.text, kind))
            continue;
        const auto index = static_cast<Index>(lexemes.size());
        lexemes.push_back(
            {.text = token.text, .kind = kind, .followsSpace = !touches, .file = file, .first = index, .last = index});
    }
    return lexemes;
}

std::string spell(Lexemes lexemes) {
    std::string text;
    for (const Lexeme& lexeme : lexemes) {
        const bool wouldJoin =
            !text.empty() && isIdentifierCharacter(text.back()) && isIdentifierCharacter(lexeme.text.front());
        if (!text.empty() && (lexeme.followsSpace || wouldJoin))
            text += ' ';
        text += lexeme.text;
    }
    return text;
}

bool isInCapitals(std::string_view name) {
    return std::any_of(name.begin(), name.end(), [](char each) { return each >= 'A' && each <= 'Z'; }) &&
           std::none_of(name.begin(), name.end(), [](char each) { return each >= 'a' && each <= 'z'; });
}

LineTable::LineTable(std::string_view text) : m_starts{text.data()} {
    for (auto at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1))
        m_starts.push_back(text.data() + at + 1);
}

int LineTable::lineFrom(int earlier, std::string_view part) const {
    while (earlier < std::ssize(m_starts) && m_starts[earlier] <= part.data())
        ++earlier;
    return earlier;
}

int LineTable::lineOf(std::string_view part) const {
    return static_cast<int>(std::upper_bound(m_starts.begin(), m_starts.end(), part.data()) - m_starts.begin());
}

} // namespace kp::scan

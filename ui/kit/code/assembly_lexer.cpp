#include "ui/kit/code/assembly_lexer.h"

#include "core/base/text.h"
#include "ui/kit/code/assembly_tips.h"
#include "ui/kit/theme/theme.h"

namespace kp::ui {
namespace {

using Style = AssemblyLexer::Style;

bool isWordCharacter(char character) {
    return isIdentifierCharacter(character) || character == '$' || character == '%';
}

std::size_t wordLength(std::string_view text) {
    return static_cast<std::size_t>(std::find_if_not(text.begin() + 1, text.end(), isWordCharacter) - text.begin());
}

std::size_t lengthThrough(std::string_view text, std::string_view closing, std::size_t from) {
    const std::size_t found = text.find(closing, from);
    return found == std::string_view::npos ? text.size() : found + closing.size();
}

/// PTX's %r1, and SASS's R1, UR4, P0, RZ, PT and SR_TID.
bool isRegister(std::string_view word) {
    if (word.starts_with('%') || word.starts_with("SR_"))
        return true;
    if (word.starts_with('U'))
        word.remove_prefix(1);
    return word == "RZ" || word == "PT" ||
           (word.size() > 1 && contains("RPB", word.substr(0, 1)) &&
            std::all_of(word.begin() + 1, word.end(), isDigit));
}

/// Tells one line's tokens apart by their place in the statement.
class LineReader {
public:
    std::pair<std::size_t, Style> next(std::string_view rest) {
        if (rest.starts_with("//"))
            return {rest.size(), Style::Comment};
        if (rest.starts_with("/*"))
            return {lengthThrough(rest, "*/", 2), Style::Comment};
        if (rest.front() == '"')
            return {lengthThrough(rest, "\"", 1), Style::String};
        if (rest.front() == '.' || isWordCharacter(rest.front())) {
            const std::size_t length = wordLength(rest);
            const bool isLabel = rest.substr(length) == ":";
            return {length, isLabel ? Style::Symbol : styleOfWord(rest.substr(0, length))};
        }
        m_isGuard = m_isGuard || rest.front() == '@';
        m_isAtStart = m_isAtStart || rest.front() == ';';
        return {1, static_cast<unsigned char>(rest.front()) < 0x80U ? Style::Punctuation : Style::Plain};
    }

private:
    Style styleOfWord(std::string_view word) {
        if (std::exchange(m_isGuard, false))
            return Style::Register;
        const bool isFirst = std::exchange(m_isAtStart, false);
        if (word.starts_with(".L_"))
            return Style::Symbol;
        if (word.front() == '.')
            return isFirst ? Style::Directive : Style::Modifier;
        if (isDigit(word.front()))
            return Style::Number;
        if (isRegister(word))
            return Style::Register;
        if (word.front() == '$')
            return Style::Symbol;
        return isFirst ? Style::Opcode : Style::Plain;
    }

    bool m_isAtStart = true;
    bool m_isGuard = false;
};

} // namespace

AssemblyLexer::AssemblyLexer(QObject* parent) : QsciLexerCustom(parent) {
    setDefaultFont(fontFor(TextRole::Code));
    setFont(fontFor(TextRole::Code));
}

QString AssemblyLexer::description(int style) const {
    return style <= Punctuation ? QString::number(style) : QString(); // QScintilla uses only those that have one.
}

void AssemblyLexer::setEditor(QsciScintilla* view) {
    QsciLexerCustom::setEditor(view);
    if (view != nullptr)
        AssemblyTips::of(*view);
}

void AssemblyLexer::styleText(int start, int end) {
    const auto* all =
        static_cast<const char*>(editor()->SendScintillaPtrResult(QsciScintilla::SCI_GETCHARACTERPOINTER));
    std::string_view rest(all + start, static_cast<std::size_t>(end - start));
    std::string styles;
    styles.reserve(rest.size());
    while (!rest.empty()) {
        const std::string_view line = rest.substr(0, rest.find('\n'));
        styleLine(line, styles);
        rest.remove_prefix(line.size());
        if (!rest.empty()) {
            styles.push_back(Plain);
            rest.remove_prefix(1);
        }
    }
    startStyling(start);
    editor()->SendScintilla(QsciScintilla::SCI_SETSTYLINGEX, static_cast<uintptr_t>(styles.size()), styles.c_str());
}

void AssemblyLexer::takeColorsFromTheme() {
    const SyntaxColors& syntax = theme().syntax;
    setDefaultPaper(theme().content);
    setDefaultColor(theme().text);
    setPaper(theme().content);
    setColor(theme().text, Plain);
    setColor(syntax.comment, Comment);
    setColor(syntax.directive, Directive);
    setColor(syntax.keyword, Opcode);
    setColor(syntax.type, Modifier);
    setColor(theme().text, Register);
    setColor(syntax.number, Number);
    setColor(syntax.string, String);
    setColor(syntax.cuda, Symbol);
    setColor(theme().mutedText, Punctuation);
}

void AssemblyLexer::styleLine(std::string_view line, std::string& styles) {
    for (LineReader reader; !line.empty();) {
        const auto [length, style] = reader.next(line);
        styles.append(length, style);
        line.remove_prefix(length);
    }
}

} // namespace kp::ui

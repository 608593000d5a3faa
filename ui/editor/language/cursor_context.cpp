#include "ui/editor/language/cursor_context.h"

#include "core/base/text.h"
#include "ui/editor/language/declarations.h"
#include "ui/kit/qt_text.h"

namespace kp::ui {
namespace {

bool endsWith(Tokens tokens, std::string_view signs) {
    if (tokens.size() < signs.size())
        return false;
    const Tokens last = tokens.last(signs.size());
    return std::equal(signs.begin(), signs.end(), last.begin(),
                      [](char sign, const Token& token) { return token.text == std::string_view(&sign, 1); });
}

bool drop(Tokens& tokens, std::string_view signs) {
    const bool isThere = endsWith(tokens, signs);
    tokens = tokens.first(tokens.size() - (isThere ? signs.size() : 0));
    return isThere;
}

/// Drops a final pair of brackets, such as "[]", with all that it holds.
bool dropBracketed(Tokens& tokens, std::string_view pair) {
    if (!endsWith(tokens, pair.substr(1)))
        return false;
    int depth = 0;
    for (Tokens rest = tokens; !rest.empty() && !endsWith(rest, ";");) {
        if (pair == "<>" && drop(rest, "->"))
            continue;
        depth += (endsWith(rest, pair.substr(1)) ? 1 : 0) - (endsWith(rest, pair.substr(0, 1)) ? 1 : 0);
        rest = rest.first(rest.size() - 1);
        if (depth == 0) {
            tokens = rest;
            return true;
        }
    }
    return false;
}

QString takeWord(Tokens& tokens) {
    if (tokens.empty() || !isWord(tokens.back()))
        return {};
    const std::string_view word = tokens.back().text;
    tokens = tokens.first(tokens.size() - 1);
    return toQt(word);
}

/// `before` is what comes before the name.
Reference referenceTo(const QString& name, Tokens before) {
    Reference reference{.name = name};
    if (drop(before, "::")) {
        dropBracketed(before, "<>");
        reference.scope = takeWord(before);
        return reference;
    }
    while (drop(before, ".") || drop(before, "->")) {
        reference.isMember = true;
        while (dropBracketed(before, "[]")) {
        }
        if (dropBracketed(before, "()"))
            dropBracketed(before, "<>");
        reference.owners.prepend(takeWord(before));
    }
    if (reference.owners.contains(QString()))
        reference.owners.clear();
    return reference;
}

/// `before` ends just before an opening parenthesis.
std::optional<Call> callOpenedAfter(Tokens before, int argument, const char* cursor) {
    while (dropBracketed(before, "<>")) { // Template arguments, and a launch's.
    }
    if (before.empty() || !isWord(before.back()))
        return std::nullopt;
    const auto bytesBefore = static_cast<std::size_t>(cursor - before.back().text.data());
    const QString name = takeWord(before);
    if (expectsNewName(before))
        return std::nullopt;
    return Call{referenceTo(name, before), argument, bytesBefore};
}

std::optional<Call> openCall(Tokens tokens, const char* cursor) {
    constexpr std::size_t longestCall = 1000;
    tokens = tokens.last(std::min(tokens.size(), longestCall));
    int commas = 0;
    while (!tokens.empty() && !endsWith(tokens, ";") && !endsWith(tokens, "{")) {
        if (dropBracketed(tokens, "()") || dropBracketed(tokens, "[]") || dropBracketed(tokens, "{}"))
            continue;
        const std::string_view sign = tokens.back().text;
        tokens = tokens.first(tokens.size() - 1);
        if (sign == "(") {
            if (std::optional<Call> call = callOpenedAfter(tokens, commas, cursor))
                return call;
        }
        commas = sign == "(" || sign == "[" ? 0 : commas + (sign == "," ? 1 : 0);
    }
    return std::nullopt;
}

bool takesNames(std::string_view directive) {
    return directive == "define" || directive == "undef" || directive.starts_with("if") ||
           directive.starts_with("elif");
}

} // namespace

CursorContext contextAfter(std::string text, const QString& file, int firstLine) {
    // A letter in the cursor's place ends the last word, unless a comment or a string swallows it.
    text += 'x';
    const char* cursor = &text.back();
    const auto reachesCursor = [&](Tokens tokens) { return !tokens.empty() && &tokens.back().text.back() == cursor; };
    const std::vector<Token> all = tokenize(text);
    if (!reachesCursor(all))
        return {};
    const bool isDirective = all.back().kind == TokenKind::Directive;
    const std::vector<Token> directive = isDirective ? tokenize(all.back().text.substr(1)) : std::vector<Token>();
    const Tokens tokens = isDirective ? directive : all;
    if (!reachesCursor(tokens) || (isDirective && (tokens.size() < 2 || !takesNames(tokens.front().text))))
        return {};

    CursorContext context;
    const Tokens before = tokens.first(tokens.size() - 1).subspan(isDirective ? 1 : 0);
    const bool isFraction = before.size() >= 2 && endsWith(before, ".") && isDigit(before[before.size() - 2].text[0]);
    context.isCode = isWord(tokens.back()) && !isFraction;
    if (context.isCode) {
        context.word = referenceTo(toQt(tokens.back().text).chopped(1), before);
        context.isNewName = isDirective ? before.empty() && tokens.front().text == "define" : expectsNewName(before);
    }
    context.call = openCall(before, cursor);
    NameMaker maker(text, file, firstLine);
    const std::vector<Declaration> declarations = declarationsAfter(Tokens(all).first(all.size() - 1));
    context.locals.reserve(declarations.size());
    for (const Declaration& each : declarations)
        context.locals.push_back(maker.make(each));
    std::reverse(context.locals.begin(), context.locals.end());
    return context;
}

std::vector<std::pair<qsizetype, qsizetype>> parametersOf(const Name& name) {
    const QString& text = name.signature;
    // The list is the one after the name; an attribute before the name may have its own.
    qsizetype start = text.indexOf(name.text + '(');
    start = text.indexOf('(', start >= 0 ? start : std::max<qsizetype>(0, text.indexOf(name.text))) + 1;
    std::vector<std::pair<qsizetype, qsizetype>> parameters;
    int depth = 0;
    for (qsizetype at = start; start > 0 && at < text.size(); ++at) {
        const QChar sign = text[at];
        const bool isShift = sign == '<' && (text[at - 1] == '<' || text.mid(at + 1, 1) == "<");
        if (depth == 0 && (sign == ',' || sign == ')')) {
            start += text[start] == ' ' ? 1 : 0;
            if (at > start)
                parameters.emplace_back(start, at - start);
            start = sign == ',' ? at + 1 : 0;
        } else if (QStringView(u"([{<").contains(sign) && !isShift) {
            ++depth;
        } else if (QStringView(u")]}>").contains(sign)) {
            depth = std::max(0, depth - 1);
        }
    }
    return parameters;
}

} // namespace kp::ui

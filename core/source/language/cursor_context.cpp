#include "core/source/language/cursor_context.h"

#include "core/base/text.h"
#include "core/source/tokens.h"
#include <ranges>

namespace kp::language {
namespace {

using Tokens = std::span<const Token>;
using Declared = std::map<const char*, Name>;

bool isWord(const Token& token) {
    return token.kind == TokenKind::Word && !isDigit(token.text.front());
}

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

std::string takeWord(Tokens& tokens) {
    if (tokens.empty() || !isWord(tokens.back()))
        return {};
    const std::string_view word = tokens.back().text;
    tokens = tokens.first(tokens.size() - 1);
    return std::string(word);
}

/// `before` is what comes before the name.
Reference referenceTo(const std::string& name, Tokens before) {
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
        reference.owners.insert(reference.owners.begin(), takeWord(before));
    }
    if (std::ranges::count(reference.owners, "") > 0)
        reference.owners.clear();
    return reference;
}

/// `before` ends just before an opening parenthesis.
std::optional<Call> callOpenedAfter(Tokens before, int argument, const char* cursor, const Declared& declared) {
    while (dropBracketed(before, "<>")) { // Template arguments, and a launch's.
    }
    if (before.empty() || !isWord(before.back()))
        return std::nullopt;
    const char* start = before.back().text.data();
    const std::string name = takeWord(before);
    if (declared.contains(start) && !endsWith(before, "::"))
        return std::nullopt;
    return Call{referenceTo(name, before), argument, static_cast<std::size_t>(cursor - start)};
}

std::optional<Call> openCall(Tokens tokens, const char* cursor, const Declared& declared) {
    constexpr std::size_t longestCall = 1000;
    tokens = tokens.last(std::min(tokens.size(), longestCall));
    int commas = 0;
    while (!tokens.empty() && !endsWith(tokens, ";") && !endsWith(tokens, "{")) {
        if (dropBracketed(tokens, "()") || dropBracketed(tokens, "[]") || dropBracketed(tokens, "{}"))
            continue;
        const std::string_view sign = tokens.back().text;
        tokens = tokens.first(tokens.size() - 1);
        if (sign == "(") {
            if (std::optional<Call> call = callOpenedAfter(tokens, commas, cursor, declared))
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

CursorContext contextAfter(std::string text, const std::string& file, int firstLine) {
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
    Declared declared = namesInScopeAfter(text, file, firstLine);
    if (const std::string_view word = tokens.back().text; context.isCode) {
        context.word = referenceTo(std::string(word.substr(0, word.size() - 1)), before);
        const bool isDeclared = declared.erase(word.data()) > 0 && !endsWith(before, "::");
        context.isNewName = isDirective ? before.empty() && tokens.front().text == "define" : isDeclared;
    }
    context.call = openCall(before, cursor, declared);
    for (auto& each : std::views::reverse(declared))
        context.locals.push_back(std::move(each.second));
    return context;
}

} // namespace kp::language

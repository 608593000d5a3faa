#include "core/source/shared_declarations.h"

#include "core/base/text.h"
#include "core/source/tokens.h"

namespace kp {

namespace {

bool hasWord(std::span<const Token> tokens, std::string_view word) {
    return std::ranges::find(tokens, word, &Token::text) != tokens.end();
}

/// Through its semicolon. Empty where a directive interrupts it, or it has no end.
std::span<const Token> declarationAt(std::span<const Token> rest) {
    int depth = 0;
    for (std::size_t index = 0; index < rest.size() && rest[index].kind != TokenKind::Directive && depth >= 0;
         ++index) {
        depth += (rest[index].text == "{" ? 1 : 0) - (rest[index].text == "}" ? 1 : 0);
        if (depth == 0 && rest[index].text == ";")
            return rest.first(index + 1);
    }
    return {};
}

std::string asMembers(std::span<const Token> declaration) {
    std::string text;
    const char* end = nullptr;
    for (const Token& token : declaration) {
        if (isAmong(token.text, {"__shared__", "__device__", "static"}))
            continue;
        text.append(token.text.data() == end ? "" : " ").append(token.text);
        end = token.text.data() + token.text.size();
    }
    return text;
}

} // namespace

std::optional<std::string> withSharedDescribed(std::string_view source) {
    const std::vector<Token> tokens = contains(source, "__shared__") ? tokenize(source) : std::vector<Token>();
    std::string result;
    std::size_t copied = 0;
    std::size_t statement = 0;
    int codeDepth = 0; // Of braces, not counting those of namespaces and linkage.
    for (std::size_t index = 0; index < tokens.size(); ++index) {
        const std::string_view text = tokens[index].text;
        if (text == "{") {
            const auto head = std::span(tokens).subspan(statement, index - statement);
            const bool isOuter =
                hasWord(head, "namespace") || (!head.empty() && head.back().kind == TokenKind::Literal);
            codeDepth += codeDepth > 0 || !isOuter ? 1 : 0;
        } else if (text == "}") {
            codeDepth = std::max(codeDepth - 1, 0);
        } else if (text == "__shared__" && codeDepth > 0) {
            const std::span<const Token> declaration = declarationAt(std::span(tokens).subspan(statement));
            if (declaration.empty())
                return std::nullopt;
            index = statement + declaration.size() - 1;
            if (const auto end = static_cast<std::size_t>(tokens[index].text.data() - source.data()) + 1;
                !hasWord(declaration, "extern")) {
                result += source.substr(copied, end - copied);
                result += fmt::format(" struct {{{} }}* {}{};", asMembers(declaration), sharedDescriptionPrefix, index);
                copied = end;
            }
        }
        if (tokens[index].kind == TokenKind::Directive || isAmong(tokens[index].text, {";", "{", "}"}))
            statement = index + 1;
    }
    return copied > 0 ? std::optional(result.append(source.substr(copied))) : std::nullopt;
}

} // namespace kp

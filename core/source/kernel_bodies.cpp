#include "core/source/kernel_bodies.h"

#include "core/base/text.h"
#include "core/source/directives.h"
#include "core/source/tokens.h"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <optional>
#include <span>

namespace kp {
namespace {

bool hidesBrace(const Token& token) {
    return token.kind == TokenKind::Directive && std::count(token.text.begin(), token.text.end(), '{') !=
                                                     std::count(token.text.begin(), token.text.end(), '}');
}

bool isHarmlessInBody(const Token& token) {
    if (const Directive directive(token.text); token.kind == TokenKind::Directive)
        return directive.name() == "pragma" && directive.operand() == "unroll";
    return token.text != "__global__" && token.text != "_Pragma";
}

struct Body {
    std::size_t opening;
    std::size_t closing;
};

/// The braces of the kernel whose `__global__` is just before `start`.
std::optional<Body> findBody(std::span<const Token> tokens, std::size_t start) {
    int parentheses = 0;
    int braces = 0;
    std::size_t opening = 0;
    for (std::size_t at = start; at < tokens.size() && isHarmlessInBody(tokens[at]); ++at) {
        const std::string_view text = tokens[at].text;
        parentheses += static_cast<int>(text == "(") - static_cast<int>(text == ")");
        if (braces == 0 && (text == ";" || text == "}") && parentheses == 0)
            break;
        if (braces == 0 && text == "{" && parentheses == 0) {
            if (tokens[at - 1].text != ")")
                break;
            opening = at;
            braces = 1;
        } else if (braces > 0) {
            braces += static_cast<int>(text == "{") - static_cast<int>(text == "}");
            if (braces == 0)
                return Body{opening, at};
        }
    }
    return std::nullopt;
}

/// Of the parameters in the last parentheses of `head`, those that plainly have a name.
std::vector<std::string_view> parameterNamesIn(std::span<const Token> head) {
    std::vector<std::string_view> names;
    int depth = 0;
    unsigned words = 0; // Of the present parameter, but for qualifiers.
    for (std::size_t at = 1; at < head.size(); ++at) {
        const std::string_view text = head[at].text;
        const std::string_view former = head[at - 1].text;
        if (depth == 0 && text == "(")
            names.clear();
        if (depth == 1 && (text == "," || text == ")") && std::exchange(words, 0) > 1 &&
            isIdentifierCharacter(former.front()) &&
            !isAmong(former, {"const", "int", "long", "short", "char", "double"}) && !head[at - 2].text.ends_with('.'))
            names.push_back(former);
        if (depth == 1 && isIdentifierCharacter(text.front()) && !former.ends_with(':') && !text.starts_with("__") &&
            !isAmong(text, {"const", "volatile", "struct", "typename"}))
            ++words;
        depth += static_cast<int>(contains("(<[{", text)) - static_cast<int>(contains(")>]}", text));
    }
    return names;
}

std::string emptied(std::string_view source, bool usesParameters) {
    const std::vector<Token> tokens = tokenize(source);
    if (std::any_of(tokens.begin(), tokens.end(), hidesBrace))
        return std::string(source);

    std::string kept;
    const char* next = source.data();
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        const auto body = tokens[at].text == "__global__" ? findBody(tokens, at + 1) : std::nullopt;
        if (body) {
            kept.append(next, tokens[body->opening].text.data() + 1);
            for (const std::string_view name : usesParameters
                                                   ? parameterNamesIn(std::span(tokens).subspan(at, body->opening - at))
                                                   : std::vector<std::string_view>())
                kept += fmt::format(R"(asm volatile("" :: "l"(&{}));)", name);
            next = tokens[body->closing].text.data();
            at = body->closing;
        }
    }
    kept.append(next, source.data() + source.size());
    // These two let the length of a body reach a type.
    return contains(kept, "__LINE__") || contains(kept, "__COUNTER__") ? std::string(source) : kept;
}

} // namespace

std::string withoutKernelBodies(std::string_view source) {
    return emptied(source, false);
}

std::optional<std::string> withKernelCalling(std::string_view source, std::string_view function,
                                             std::string_view kernel) {
    const std::vector<Token> tokens = tokenize(source);
    for (std::size_t at = 1; at + 1 < tokens.size(); ++at) {
        const std::string_view before = tokens[at - 1].text;
        if (tokens[at].text != function || tokens[at + 1].text != "(" || tokens[at - 1].kind != TokenKind::Word ||
            before == "return")
            continue;
        // Directives such as OpenMP's may stand in its body.
        std::vector<Token> rest;
        std::ranges::copy_if(std::span(tokens).subspan(at), std::back_inserter(rest),
                             [](const Token& each) { return each.kind != TokenKind::Directive; });
        const std::optional<Body> body = findBody(rest, 0);
        if (!body)
            continue;
        std::vector<std::string_view> parameters;
        for (const Token& token : std::span(rest).first(body->opening - 1).subspan(2))
            parameters.push_back(token.text);
        const std::string call =
            fmt::format("{}({})", function, fmt::join(parameterNamesIn(std::span(rest).first(body->opening)), ", "));
        const bool returns = before != "void";
        const auto end = static_cast<std::size_t>(rest[body->closing].text.data() + 1 - source.data());
        return fmt::format("{} __global__ void {}({}{}) {{ {}{}; }}{}", source.substr(0, end), kernel,
                           replaceAll(fmt::to_string(fmt::join(parameters, " ")), ": :", "::"),
                           returns ? fmt::format("{}decltype({})* result", parameters.empty() ? "" : ", ", call) : "",
                           returns ? "*result = " : "", call, source.substr(end));
    }
    return std::nullopt;
}

std::string withStubsForKernels(std::string_view source) {
    return emptied(source, true);
}

} // namespace kp

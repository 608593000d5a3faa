#include "ui/editor/language/declarations.h"

#include "core/base/text.h"
#include "core/source/scan/lexeme.h"
#include "ui/kit/qt_text.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace kp::ui {
namespace {

/// No look ahead goes further, which keeps the time linear.
constexpr std::size_t mostTokensAhead = 256;

bool isFundamental(std::string_view word) {
    return isAmong(word, {"void", "bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double",
                          "auto", "size_t"});
}

bool isQualifier(std::string_view word) {
    return isAmong(word, {"const", "constexpr", "volatile", "static", "extern", "inline", "register", "mutable"}) ||
           (word.starts_with("__") && (word.ends_with("__") || word == "__restrict"));
}

bool startsExpression(std::string_view word) {
    return isAmong(word, {"return", "else", "do", "case", "goto", "new", "delete", "throw", "sizeof", "if", "for",
                          "while", "switch", "operator", "template", "asm", "public", "private", "protected"});
}

class Reader {
public:
    explicit Reader(Tokens tokens) : m_tokens(tokens) {}

    std::vector<Declaration> read() {
        for (std::size_t at = 0; at < m_tokens.size(); ++at)
            at = step(at);
        std::vector<Declaration> found;
        found.reserve(m_visible.size());
        for (const Visible& each : m_visible)
            found.push_back(describe(each));
        return found;
    }

private:
    /// Indices of tokens.
    struct Shape {
        std::size_t start = 0;
        std::size_t typeEnd = 0; ///< Before any stars.
        std::size_t type = 0;
        std::size_t declarator = 0;
        std::size_t name = 0;
        bool couldBeProduct = false; ///< `a * b`
    };
    struct Visible {
        Shape shape;
        int depth = 0;
    };
    struct Bracket {
        bool isBrace = true;
        bool holdsParameters = false;
        std::optional<Shape> list; ///< The declaration that a comma would continue.
    };

    std::string_view text(std::size_t at) const { return at < m_tokens.size() ? m_tokens[at].text : ""; }
    bool isName(std::size_t at) const { return at < m_tokens.size() && isWord(m_tokens[at]); }
    bool isScopeSign(std::size_t at) const { return text(at) == ":" && text(at + 1) == ":"; }

    /// The token after the bracket that closes the one at `at`, or 0.
    std::size_t after(std::size_t at, std::string_view closing) const {
        int depth = 0;
        for (std::size_t each = at; each < std::min(m_tokens.size(), at + mostTokensAhead); ++each) {
            const std::string_view sign = text(each);
            if (sign == ";" || sign == "{" || (closing == ">" && isAmong(sign, {"&", "|"}) && text(each + 1) == sign))
                break;
            depth += sign == text(at) ? 1 : 0;
            if (sign == closing && --depth == 0)
                return each + 1;
        }
        return 0;
    }

    /// Reads stars and a name.
    std::optional<Shape> withDeclarator(Shape shape, std::size_t at) const {
        shape.declarator = at;
        while (at < shape.declarator + mostTokensAhead && (isAmong(text(at), {"*", "&"}) || isQualifier(text(at))))
            ++at;
        shape.name = at;
        const bool isEnded = isAmong(text(at + 1), {"=", ";", ",", ")", "[", "(", "{", ":", ">"});
        if (!isName(at) || isFundamental(text(at)) || startsExpression(text(at)) || !isEnded || isScopeSign(at + 1))
            return std::nullopt;
        return shape;
    }

    /// The token after the qualifiers, with their arguments, that start at `at`.
    std::size_t afterQualifiers(std::size_t at) const {
        const std::size_t limit = at + mostTokensAhead;
        while (at < limit &&
               (isQualifier(text(at)) || text(at) == "alignas" || text(at) == "typedef" || text(at) == "\"C\""))
            at = text(at + 1) == "(" ? std::max(at + 1, after(at + 1, ")")) : at + 1;
        return at;
    }

    std::optional<Shape> shapeAt(std::size_t start) const {
        Shape shape{.start = start};
        std::size_t at = afterQualifiers(start);
        if (isAmong(text(at), {"struct", "typename", "enum"}) && isName(at + 1) &&
            !isAmong(text(at + 2), {"{", ",", ">", "=", ";"}) && (text(at + 2) != ":" || isScopeSign(at + 2)))
            ++at;
        for (bool goesOn = true; goesOn;) {
            if (!isName(at) || startsExpression(text(at)) || at > start + mostTokensAhead)
                return std::nullopt;
            shape.type = at++;
            if (text(at) == "<" || (text(shape.type) == "decltype" && text(at) == "("))
                at = std::max(at, after(at, text(at) == "<" ? ">" : ")"));
            goesOn = isScopeSign(at) || (isFundamental(text(shape.type)) && isFundamental(text(at)));
            at += isScopeSign(at) ? 2 : 0;
        }
        shape.typeEnd = afterQualifiers(at);
        shape.couldBeProduct = shape.type == start && !isFundamental(text(start)) && !isName(shape.typeEnd);
        return withDeclarator(shape, shape.typeEnd);
    }

    /// Returns the last token that it took.
    std::size_t declareAt(std::size_t at) {
        Bracket& bracket = m_brackets.back();
        std::optional<Shape> shape = shapeAt(at);
        if (shape && shape->couldBeProduct && !bracket.isBrace && !bracket.holdsParameters &&
            (text(shape->name + 1) != "=" || text(shape->name + 2) == "="))
            shape.reset();
        if (!shape && bracket.list && !bracket.holdsParameters && text(at - 1) == ",")
            shape = withDeclarator(*bracket.list, at);
        if (!shape)
            return at;
        bracket.list = shape;
        m_visible.push_back({*shape, bracket.isBrace ? m_depth : m_depth + 1});
        return shape->name;
    }

    std::size_t declareTemplateParameters(std::size_t opening) {
        const std::size_t end = after(opening, ">");
        for (std::size_t at = opening; at + 1 < end; ++at) {
            const std::optional<Shape> shape = isAmong(text(at), {"<", ","}) ? shapeAt(at + 1) : std::nullopt;
            if (shape)
                m_visible.push_back({*shape, m_depth + 1});
        }
        return std::max(end, opening + 1) - 1;
    }

    std::size_t step(std::size_t at) {
        if (m_tokens[at].kind == TokenKind::Directive)
            return at;
        if (text(at) == "template" && text(at + 1) == "<")
            return declareTemplateParameters(at + 1);
        if (m_tokens[at].kind == TokenKind::Sign) {
            m_isAtStart = followSign(at);
            return at;
        }
        return std::exchange(m_isAtStart, false) ? declareAt(at) : at;
    }

    /// Returns whether a declaration can follow.
    bool followSign(std::size_t at) {
        switch (text(at).front()) {
        case '(':
            m_brackets.push_back({false, !m_visible.empty() && m_visible.back().shape.name + 1 == at, {}});
            return true;
        case ')':
            if (!m_brackets.back().isBrace)
                m_brackets.pop_back();
            return false;
        case '{':
            ++m_depth;
            m_brackets.emplace_back();
            return true;
        case '}':
            closeBrace();
            return true;
        case ';':
            m_brackets.back().list.reset();
            if (m_brackets.back().isBrace)
                forgetDeeperThan(m_depth);
            return true;
        case ':':
            return isAmong(text(at - 1), {"public", "private", "protected", "default"});
        default:
            return text(at) == ",";
        }
    }

    void closeBrace() {
        while (!m_brackets.back().isBrace)
            m_brackets.pop_back();
        if (m_brackets.size() > 1)
            m_brackets.pop_back();
        forgetDeeperThan(--m_depth);
    }

    void forgetDeeperThan(int depth) {
        // A template's parameters come before its own name, which stays.
        const auto outer = std::find_if(m_visible.rbegin(), m_visible.rend(), [&](const Visible& each) {
            return each.depth <= depth && each.shape.name < m_tidyUntil;
        });
        m_visible.erase(
            std::remove_if(outer.base(), m_visible.end(), [&](const Visible& each) { return each.depth > depth; }),
            m_visible.end());
        if (!m_visible.empty())
            m_tidyUntil = m_visible.back().shape.name + 1;
    }

    /// What an `auto` gets its type from: the `f` of `= a::f<4>(x)`, or the `T` of `= static_cast<T*>(x)`.
    std::size_t sourceOfValue(std::size_t at) const {
        for (const std::size_t limit = at + mostTokensAhead; at < limit;) {
            if (isAmong(text(at), {"*", "&", ":", "<", "const"}) || text(at).ends_with("_cast") || isScopeSign(at + 1))
                ++at;
            else
                break;
        }
        return at;
    }

    NameKind kindOf(const Shape& shape) const {
        if (text(shape.type) == "namespace")
            return NameKind::Namespace;
        if (text(shape.start) == "typedef" ||
            isAmong(text(shape.type), {"struct", "class", "union", "enum", "typename", "using"}))
            return NameKind::Type;
        const std::size_t end = text(shape.name + 1) == "(" ? after(shape.name + 1, ")") : 0;
        if (end == 0)
            return NameKind::Variable;
        const std::optional<Shape> parameter = shapeAt(shape.name + 2);
        const bool hasValues = end != shape.name + 3 && (!parameter || parameter->couldBeProduct);
        return hasValues && isAmong(text(end), {";", ","}) ? NameKind::Variable : NameKind::DeviceFunction;
    }

    Declaration describe(const Visible& visible) const {
        const Shape& shape = visible.shape;
        const NameKind kind = kindOf(shape);
        std::size_t end = shape.name + 1;
        if (kind == NameKind::DeviceFunction)
            end = after(end, ")");
        while (text(end) == "[" && after(end, "]") != 0)
            end = after(end, "]");
        const auto part = [this](std::size_t from, std::size_t to) {
            return spelled(m_tokens.subspan(from, to - from));
        };
        const bool isDeduced = isAmong(text(shape.type), {"auto", "using"}) && text(shape.name + 1) == "=";
        return {kind, text(shape.name), text(isDeduced ? sourceOfValue(shape.name + 2) : shape.type),
                shape.declarator == shape.typeEnd
                    ? part(shape.start, end)
                    : part(shape.start, shape.typeEnd) + ' ' + part(shape.declarator, end)};
    }

    Tokens m_tokens;
    std::vector<Visible> m_visible;
    std::vector<Bracket> m_brackets{1}; ///< The first stands for whatever the tokens start inside.
    std::size_t m_tidyUntil = 0;        ///< Up to this token, the depths in m_visible never fall.
    int m_depth = 0;
    bool m_isAtStart = true;
};

} // namespace

std::vector<Declaration> declarationsAfter(Tokens tokens) {
    return Reader(tokens).read();
}

bool expectsNewName(Tokens tokens) {
    constexpr std::size_t longestType = 48;
    const Tokens last = tokens.last(std::min(tokens.size(), longestType));
    std::vector<Token> trial(last.begin(), last.end());
    constexpr std::string_view name = "name";
    trial.insert(trial.end(), {{TokenKind::Word, name}, {TokenKind::Sign, ","}});
    const std::vector<Declaration> found = declarationsAfter(trial);
    return !found.empty() && found.back().name.data() == name.data();
}

bool isWord(const Token& token) {
    return token.kind == TokenKind::Word && !isDigit(token.text.front());
}

std::string spelled(Tokens tokens) {
    std::string text;
    const char* end = nullptr;
    for (const Token& token : tokens) {
        if (end != nullptr && token.text.data() != end)
            text += ' ';
        text += token.text;
        end = token.text.data() + token.text.size();
    }
    return text;
}

Name NameMaker::make(const Declaration& declaration) {
    return {.kind = declaration.kind,
            .text = toQt(declaration.name),
            .signature = toQt(declaration.text),
            .type = toQt(declaration.type),
            .file = m_file,
            .line = lineOf(declaration.name)};
}

int NameMaker::lineOf(std::string_view part) {
    const char* from = std::exchange(m_at, part.data());
    m_line += static_cast<int>(from <= m_at ? std::count(from, m_at, '\n') : -std::count(m_at, from, '\n'));
    return m_line;
}

} // namespace kp::ui

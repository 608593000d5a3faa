#include "core/source/scan/declarator.h"

namespace kp::scan {
namespace {

/// Where the first declarator starts. Nothing where no type comes first.
std::optional<Index> afterType(const Code& code, Range statement) {
    bool hasType = false;
    Index at = statement.begin;
    while (at < statement.end) {
        const std::string_view word = code.text(at);
        if (word == "[" && code.text(at + 1) == "[") {
            at = code.after(at);
        } else if (isAttribute(word) && code.text(at + 1) == "(") {
            hasType = hasType || word == "decltype";
            at = code.after(at + 1);
        } else if (isSpecifier(word) || isQualifier(word) || isFundamental(word) ||
                   code[at].kind == LexemeKind::Literal) {
            hasType = hasType || isFundamental(word);
            ++at;
        } else if (code.isName(at) || (word == "::" && code.isName(at + 1))) {
            // A second name belongs to the type too where a third follows it: one of them is then a library's macro.
            const Index end = code.afterQualifiedName(at);
            const bool isFollowed = end < statement.end && ((code.isName(end) && !isAttribute(code.text(end))) ||
                                                            code.text(end) == "*" || code.text(end) == "&");
            if (hasType && !isFollowed)
                break;
            hasType = true;
            at = end;
        } else {
            break;
        }
    }
    return hasType && at < statement.end ? std::optional(at) : std::nullopt;
}

Index readPointers(const Code& code, Index at, Declarator& declarator) {
    for (; isQualifier(code.text(at)) || isAmong(code.text(at), {"*", "&", "&&", "..."}); ++at) {
        declarator.pointers += code.text(at) == "*" ? 1 : 0;
        declarator.isConstant = code.text(at) == "const" || (declarator.isConstant && code.text(at) != "*");
    }
    return at;
}

bool readDeclarator(const Code& code, Range part, Declarator& declarator) {
    Index at = readPointers(code, part.begin, declarator);
    const bool isNested = code.text(at) == "(" && isAmong(code.text(at + 1), {"*", "&"});
    Index name = isNested ? readPointers(code, at + 1, declarator) : at;
    while (code.text(name + 1) == "::" && code.isName(name + 2))
        name += 2;
    if (!code.isName(name) || name >= part.end)
        return false;
    declarator.nameAt = name;
    at = isNested ? code.after(at) : code.afterQualifiedName(name);
    if (isNested && !isAmong(code.text(at), {"(", "["}))
        return false;
    while (at < part.end &&
           (code.text(at) == "[" || isAttribute(code.text(at)) || (isNested && code.text(at) == "("))) {
        declarator.extents += code.text(at) == "[" ? 1 : 0;
        at = code.after(code.isName(at) ? at + 1 : at);
    }
    if (at >= part.end || code.text(at) == ":")
        return true;
    const Index start = code.text(at) == "=" ? at + 1 : at;
    declarator.isList = (code.text(start) == "{" || code.text(at) == "(") && code.after(start) == part.end;
    declarator.initializer = declarator.isList ? code.inside(start) : Range{start, part.end};
    return declarator.isList || code.text(at) == "=";
}

} // namespace

bool isQualifier(std::string_view word) {
    return isAmong(word, {"const", "volatile", "__restrict__", "__restrict"});
}

bool isFundamental(std::string_view word) {
    return isAmong(word,
                   {"void", "bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double", "auto"});
}

bool isAttribute(std::string_view word) {
    return isAmong(word, {"__attribute__", "__declspec", "alignas", "__align__", "__builtin_align__", "decltype",
                          "__launch_bounds__", "__cluster_dims__", "__maxnreg__", "__block_size__", "noexcept", "throw",
                          "requires", "sizeof", "_Pragma"});
}

bool isSpecifier(std::string_view word) {
    return isAmong(word, {"static",   "extern",       "inline",     "constexpr",    "constinit",
                          "typedef",  "register",     "mutable",    "thread_local", "struct",
                          "class",    "union",        "enum",       "typename",     "__device__",
                          "__host__", "__constant__", "__shared__", "__managed__",  "__grid_constant__"});
}

std::vector<Declarator> readDeclarators(const Code& code, Range statement) {
    const std::string_view first = code.text(statement.begin);
    if (first == "using" && code.text(statement.begin + 2) == "=")
        return {{.nameAt = statement.begin + 1, .isAlias = true, .initializer = {statement.begin + 3, statement.end}}};
    if (isAmong(first, {"return", "else", "case", "goto", "new", "delete", "throw", "do", "using", "sizeof"}))
        return {};
    const auto start = afterType(code, statement);
    if (!start)
        return {};
    Declarator shared{.type = {statement.begin, *start}};
    shared.isAlias = code.has(shared.type, "typedef");
    for (Index at = shared.type.begin; at < *start; at = code.afterAngles(at).value_or(at + 1))
        shared.isConstant = shared.isConstant || code.text(at) == "const";
    const bool isConstexpr = code.has(shared.type, "constexpr");

    std::vector<Declarator> declarators;
    for (const Range part : code.split({*start, statement.end})) {
        Declarator declarator = shared;
        if (!readDeclarator(code, part, declarator))
            return {};
        declarator.isConstant = declarator.isConstant || isConstexpr;
        declarators.push_back(declarator);
    }
    return declarators;
}

} // namespace kp::scan

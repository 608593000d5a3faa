#include "core/source/scan/declarations.h"

#include "core/base/limits.h"
#include "core/source/directives.h"

namespace kp::scan {

class Declarations::Reader {
public:
    Reader(const Code& code, Declarations& result) : m_code(code), m_result(result) {}

    void readScope(Range range, const std::string& scope, std::optional<std::size_t> parent, int depth) {
        if (depth > limits::scannedNesting)
            return;
        for (Index at = range.begin; at < range.end;) {
            const std::string_view word = m_code.text(at);
            std::string inner;
            if (word == ";" || word == "}" || word == ")" || word == "]") {
                ++at;
            } else if (isAmong(word, {"public", "private", "protected"}) && m_code.text(at + 1) == ":") {
                at += 2;
            } else if (word == "_Pragma") {
                at = m_code.after(at + 1);
            } else if (const auto brace = openingOfScope(at, inner)) {
                constexpr std::size_t longestScope = 1'000;
                readScope(contentsOf(*brace), (scope + inner).substr(0, longestScope), parent, depth + 1);
                at = m_code.after(*brace);
            } else {
                at = add({at, range.end}, scope, parent, depth);
            }
        }
    }

private:
    /// Also of a brace that is never closed.
    Range contentsOf(Index brace) const {
        const Range inside = m_code.inside(brace);
        return {inside.begin, inside.end + (m_code.before(inside.end + 1) == brace ? 0 : 1)};
    }

    /// The brace of a namespace or of `extern "C"` that starts at `at`.
    std::optional<Index> openingOfScope(Index at, std::string& names) {
        if (m_code.text(at) == "extern" && m_code[at + 1].kind == LexemeKind::Literal)
            return m_code.text(at + 2) == "{" ? std::optional(at + 2) : std::nullopt;
        at += m_code.text(at) == "inline" ? 1 : 0;
        if (m_code.text(at) != "namespace")
            return std::nullopt;
        for (++at; m_code.isName(at) || m_code.text(at) == "::"; ++at) {
            if (m_code.isName(at)) {
                m_result.m_namespaces.insert(m_code.text(at));
                names.append(m_code.text(at)).append("::");
            }
        }
        return m_code.text(at) == "{" ? std::optional(at) : std::nullopt;
    }

    Index add(Range within, const std::string& scope, std::optional<std::size_t> parent, int depth) {
        std::vector<Declaration>& all = m_result.m_all;
        const std::size_t index = all.size();
        const std::string_view className = parent && !all[*parent].names.empty() ? all[*parent].name() : "(unnamed)";
        Declaration& added = all.emplace_back(readDeclaration(m_code, within, parent ? className : ""));
        added.scope = scope;
        added.parent = parent;
        for (const std::string_view name : added.names)
            m_result.m_named[name].push_back(index);
        const Range range = added.range;
        const Range body = added.body;
        if (added.kind == DeclarationKind::Type && !body.empty() && !m_code.has({range.begin, body.begin}, "enum")) {
            const Range members = contentsOf(body.begin);
            readScope({members.begin, std::min(members.end, range.end)}, scope, index, depth + 1);
        }
        all[index].end = all.size();
        return range.end;
    }

    const Code& m_code;
    Declarations& m_result;
};

std::vector<TemplateParameter> templateParametersOf(const Code& code, const Declaration& declaration) {
    std::vector<TemplateParameter> parameters;
    for (const Range written : code.split(declaration.templateParameters)) {
        Index end = written.begin;
        while (end < written.end && code.text(end) != "=")
            end = code.afterAngles(end).value_or(code.after(end));
        parameters.push_back({.name = end > written.begin + 1 && code.isName(end - 1) ? code.text(end - 1) : "",
                              .written = written,
                              .defaultValue = {end + 1, written.end},
                              .isPack = code.has({written.begin, end}, "...")});
    }
    return parameters;
}

std::vector<std::string> templateParameterNames(std::string_view source, std::string_view function) {
    const std::vector<Lexeme> lexemes = lexWithoutDirectives(source);
    const Code code(lexemes);
    const Declarations declarations(code);
    std::vector<std::string> names;
    for (const std::size_t index : declarations.named(function)) {
        if (!names.empty() || !declarations[index].isFunction())
            continue;
        for (const TemplateParameter& parameter : templateParametersOf(code, declarations[index]))
            names.emplace_back(parameter.name);
    }
    return names;
}

Declarations::Declarations(const Code& code, Range within) {
    Reader(code, *this).readScope(within, "", std::nullopt, 0);
}

std::span<const std::size_t> Declarations::named(std::string_view name) const {
    const auto found = m_named.find(name);
    return found == m_named.end() ? std::span<const std::size_t>() : found->second;
}

std::optional<std::size_t> Declarations::around(Index at) const {
    const auto next = std::partition_point(m_all.begin(), m_all.end(),
                                           [&](const Declaration& each) { return each.range.begin <= at; });
    std::optional<std::size_t> index;
    if (next != m_all.begin())
        index = next - m_all.begin() - 1;
    while (index && !m_all[*index].range.contains(at))
        index = m_all[*index].parent;
    return index;
}

} // namespace kp::scan

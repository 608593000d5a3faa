#include "ui/editor/language/file_names.h"

#include "core/base/text.h"
#include "core/source/outline.h"
#include "ui/editor/language/builtins.h"
#include "ui/editor/language/declarations.h"
#include "ui/kit/qt_text.h"

#include <set>

namespace kp::ui {
namespace {

/// How far a body's opening brace may be from its name, and how much of a struct is read for members.
constexpr std::size_t longestHead = 600;
constexpr std::size_t longestStruct = 20'000;

NameKind kindOf(SymbolKind kind) {
    switch (kind) {
    case SymbolKind::Kernel:
        return NameKind::Kernel;
    case SymbolKind::DeviceFunction:
        return NameKind::DeviceFunction;
    case SymbolKind::OtherFunction:
        return NameKind::OtherFunction;
    case SymbolKind::Type:
        return NameKind::Type;
    case SymbolKind::Macro:
        return NameKind::Macro;
    case SymbolKind::Variable:
        break;
    }
    return NameKind::Variable;
}

/// Adds to the outline what only the tokens tell: types, the ends of bodies, members and includes.
class FileReader {
public:
    FileReader(std::string_view source, const QString& file)
        : m_source(source), m_tokens(tokenize(source)), m_maker(source, file), m_result{.file = file} {
        m_lines.reserve(m_tokens.size());
        m_closers.assign(m_tokens.size(), m_tokens.size() - 1);
        std::vector<std::size_t> open;
        for (std::size_t at = 0; at < m_tokens.size(); ++at) {
            m_lines.push_back(m_maker.lineOf(text(at)));
            if (text(at) == "{") {
                open.push_back(at);
            } else if (text(at) == "}" && !open.empty()) {
                m_closers[open.back()] = at;
                open.pop_back();
            }
        }
    }

    FileNames read() {
        const std::vector<std::string_view> lines = splitLines(m_source);
        for (const Symbol& symbol : outlineOf(m_source))
            addSymbol(symbol, symbol.line >= 1 && symbol.line <= std::ssize(lines) ? lines[symbol.line - 1] : "");
        for (std::size_t at = 0; at < m_tokens.size(); ++at) {
            if (text(at) == "struct" || text(at) == "class" || text(at) == "union")
                addMembers(at);
            else if (text(at) == "enum")
                addEnumValues(at);
            else if (text(at) == groupsNamespace && text(at + 1) == ";")
                m_result.groupScopes.append(text(at - 1) == "=" ? toQt(text(at - 2)) : QString());
            else if (const auto include = text(at).front() == '#' ? includeOn(text(at)) : std::nullopt)
                m_result.includes.push_back(*include);
        }
        return std::move(m_result);
    }

private:
    std::string_view text(std::size_t at) const { return at < m_tokens.size() ? m_tokens[at].text : ""; }

    std::optional<std::size_t> tokenOf(const Symbol& symbol) {
        const auto first = std::lower_bound(m_lines.begin(), m_lines.end(), symbol.line) - m_lines.begin();
        const std::size_t start = std::max<std::size_t>(first, m_nextName);
        for (std::size_t at = start; at < std::min(m_tokens.size(), start + longestHead); ++at) {
            if (text(at) == symbol.name) {
                m_nextName = at + 1;
                return at;
            }
        }
        return std::nullopt;
    }

    /// The brace that opens the body of what is named at `start`.
    std::optional<std::size_t> bodyAfter(std::size_t start) const {
        int depth = 0;
        for (std::size_t at = start; at < start + longestHead && depth >= 0 && text(at) != ";"; ++at) {
            depth += (text(at) == "(" ? 1 : 0) - (text(at) == ")" ? 1 : 0);
            if (depth == 0 && text(at) == "{")
                return at;
        }
        return std::nullopt;
    }

    QString typeBefore(std::size_t name) const {
        std::size_t at = name - 1;
        while (text(at) == "*" || text(at) == "&" || text(at) == "const" || text(at) == "__restrict__")
            --at;
        return at < m_tokens.size() && isWord(m_tokens[at]) ? toQt(text(at)) : QString();
    }

    void addSymbol(const Symbol& symbol, std::string_view line) {
        constexpr std::size_t longestLine = 160;
        Name name{.kind = kindOf(symbol.kind),
                  .text = toQt(symbol.name),
                  .signature = toQt(symbol.signature),
                  .file = m_result.file,
                  .line = symbol.line};
        if (name.signature.isEmpty())
            name.signature = toQt(line.substr(0, longestLine)).section("//", 0, 0).simplified();
        if (const auto at = name.kind == NameKind::Macro ? std::nullopt : tokenOf(symbol)) {
            m_outlined.insert(*at);
            name.type = text(*at - 1) == "using" ? toQt(text(*at + 2)) : typeBefore(*at);
            if (const auto body = name.kind == NameKind::Variable ? std::nullopt : bodyAfter(*at))
                name.lastLine = m_lines[m_closers[*body]];
        }
        m_result.names.push_back(std::move(name));
    }

    void addMembers(std::size_t keyword) {
        std::size_t at = keyword + 1;
        if (text(at + 1) == "(") // __align__(16)
            at += 4;
        const bool isNamed = text(at) != "{";
        const bool isDefinition = !isNamed || text(at + 1) == "{" || text(at + 1) == ":" || text(at + 1) == "final";
        const auto body = isDefinition && text(keyword - 1) != "enum" ? bodyAfter(at) : std::nullopt;
        if (!body || m_closers[*body] <= *body)
            return;
        const std::size_t length = std::min(m_closers[*body] - *body - 1, std::min(longestStruct, m_budget));
        m_budget -= length;
        std::vector<Name>& members = m_result.members[toQt(text(isNamed ? at : m_closers[*body] + 1))];
        for (const Declaration& each : declarationsAfter(Tokens(m_tokens).subspan(*body + 1, length)))
            members.push_back(m_maker.make(each));
    }

    /// The outline has the values of all enums but those inside a class or a function.
    void addEnumValues(std::size_t keyword) {
        const auto body = bodyAfter(keyword);
        if (!body || *body > keyword + 8)
            return;
        for (std::size_t at = *body + 1; at < m_closers[*body] && text(at) != "{"; ++at) {
            if (isWord(m_tokens[at]) && (at == *body + 1 || text(at - 1) == ",") && !m_outlined.contains(at))
                m_result.names.push_back(m_maker.make({NameKind::Variable, text(at), {}, std::string(text(at))}));
        }
    }

    std::string_view m_source;
    std::vector<Token> m_tokens;
    std::vector<int> m_lines;           ///< For each token.
    std::vector<std::size_t> m_closers; ///< For each opening brace; the last token where it is never closed.
    std::set<std::size_t> m_outlined;   ///< The tokens that the outline has named.
    std::size_t m_nextName = 0;
    std::size_t m_budget = 4 * m_tokens.size(); ///< Structs within structs are read again for each.
    NameMaker m_maker;
    FileNames m_result;
};

} // namespace

const Name* FileNames::functionAt(int line) const {
    // The last, since a body whose braces do not match seems to hold all that follows it.
    const auto found = std::find_if(names.rbegin(), names.rend(), [line](const Name& each) {
        return each.isFunction() && each.line <= line && line <= each.lastLine;
    });
    return found != names.rend() ? &*found : nullptr;
}

FileNames namesIn(std::string_view source, const QString& file) {
    return FileReader(source, file).read();
}

} // namespace kp::ui

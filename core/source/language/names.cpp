#include "core/source/language/names.h"

#include "core/base/unicode.h"
#include "core/expr/expression.h"
#include "core/source/scan/declarations.h"
#include "core/source/scan/declarator.h"
#include "core/source/scan/macros.h"

namespace kp::language {
namespace {

using scan::Declaration;
using scan::DeclarationKind;
using scan::Declarator;
using scan::Index;
using scan::Range;
using Found = std::map<const char*, Name>;

/// Such as __forceinline__.
bool isDecoration(std::string_view word) {
    return word.starts_with("__") && word.ends_with("__");
}

/// Makes names of a text's declarations.
class NameReader {
public:
    NameReader(std::string_view source, std::string file, int firstLine)
        : m_lexemes(lexWithoutDirectives(source)), m_code(m_lexemes), m_lines(source), m_file(std::move(file)),
          m_firstLine(firstLine) {}

    const scan::Code& code() const { return m_code; }
    int lineOf(std::string_view part) const { return m_firstLine - 1 + m_lines.lineOf(part); }

    /// Without its template head and its semicolon.
    Range statementOf(const Declaration& declaration) const {
        const auto [begin, end] = declaration.range;
        return {declaration.isTemplate || declaration.isInstance ? declaration.templateParameters.end + 1 : begin,
                m_code.text(end - 1) == ";" ? end - 1 : end};
    }

    Name* add(NameKind kind, std::string_view name, std::string signature, Found& found) const {
        return &(found[name.data()] = {.kind = kind,
                                       .text = std::string(name),
                                       .signature = std::move(signature),
                                       .file = m_file,
                                       .line = lineOf(name)});
    }

    void add(const Declarator& declarator, Found& found) const {
        constexpr Index longestType = 64; // It is read again for each name of its statement.
        const Range type{declarator.type.begin, std::min(declarator.type.end, declarator.type.begin + longestType)};
        std::string_view word = wordOfType(type);
        if (word.empty() && !declarator.isAlias)
            return;
        Range own{declarator.nameAt, declarator.nameAt + 1};
        while (scan::isQualifier(m_code.text(own.begin - 1)) || isAmong(m_code.text(own.begin - 1), {"*", "&", "&&"}))
            --own.begin;
        while (m_code.text(own.end) == "[")
            own.end = m_code.after(own.end);
        if (word.empty() || word == "auto")
            word = sourceOfValue(declarator.initializer);
        std::string signature = type.empty()            ? m_code.spell({own.begin - 1, declarator.initializer.end})
                                : own.begin <= type.end ? m_code.spell({type.begin, own.end})
                                                        : m_code.spell(type) + ' ' + m_code.spell(own);
        const NameKind kind = declarator.isAlias ? NameKind::Type : NameKind::Variable;
        add(kind, m_code.text(declarator.nameAt), std::move(signature), found)->type = word;
    }

    void add(const Declaration& declaration, Found& found) const {
        const Range statement = statementOf(declaration);
        if (declaration.isFunction()) {
            addFunction(declaration, found);
        } else if (m_code.text(statement.begin) == "namespace") {
            if (const Index name = statement.begin + 1; m_code.isName(name))
                add(NameKind::Namespace, m_code.text(name), m_code.spell({statement.begin, name + 1}), found);
        } else if (declaration.kind == DeclarationKind::Type) {
            addType(declaration, found);
        } else if (!declaration.names.empty() && !addVariables(statement, found) && m_code.isName(declaration.nameAt)) {
            add(NameKind::Type, declaration.name(), m_code.spell(statement), found); // using a::b;
        }
    }

    bool addVariables(Range statement, Found& found) const {
        const std::vector<Declarator> declarators = readDeclarators(m_code, statement);
        for (const Declarator& declarator : declarators)
            add(declarator, found);
        return !declarators.empty();
    }

private:
    std::string_view wordOfType(Range type) const {
        std::string_view last;
        for (Index at = type.begin, next = 0; at < type.end; at = next) {
            const std::string_view word = m_code.text(at);
            next = m_code.afterAngles(at + 1).value_or(m_code.after(at));
            if (m_code.isName(at) && m_code.text(next) != "::" && !isDecoration(word) && !scan::isSpecifier(word) &&
                !scan::isQualifier(word) && word != "alignas")
                last = word;
        }
        return last;
    }

    /// The `f` of `a::f<4>(x)`, or the `T` of `static_cast<T*>(x)`.
    std::string_view sourceOfValue(Range value) const {
        for (Index at = value.begin; at < value.end; ++at) {
            const std::string_view word = m_code.text(at);
            if (!isAmong(word, {"*", "&", "::", "<", "const"}) && !word.ends_with("_cast") &&
                m_code.text(at + 1) != "::")
                return word;
        }
        return {};
    }

    int lastLineOf(Range body) const { return body.empty() ? 0 : lineOf(m_code.text(body.end - 1)); }

    void addFunction(const Declaration& function, Found& found) const {
        if (function.name() == "operator" || (function.isInstance && function.body.empty()))
            return;
        const Index begin = statementOf(function).begin;
        std::vector<scan::Lexeme> words;
        for (Index at = begin; at <= function.parameters.end; ++at) {
            const std::string_view word = m_code.text(at);
            if (at >= function.nameAt ||
                !(isDecoration(word) || isAmong(word, {"static", "inline", "extern", "\"C\""})))
                words.push_back(m_code[at]);
            else if (m_code.text(at + 1) == "(")
                at = m_code.after(at + 1) - 1;
        }
        const NameKind kind =
            function.space == scan::Space::Device ? NameKind::DeviceFunction : NameKind::OtherFunction;
        Name* name = add(function.isKernel() ? NameKind::Kernel : kind, function.name(), spell(words), found);
        name->type = wordOfType({begin, function.nameAt});
        name->lastLine = lastLineOf(function.body);
    }

    void addType(const Declaration& type, Found& found) const {
        const Range body = type.body;
        const std::string_view key = m_code.text(statementOf(type).begin);
        for (const std::string_view each : type.names) {
            if (each.empty())
                continue;
            if (!body.empty() && each.data() > m_code.text(body.begin).data() &&
                each.data() < m_code.text(body.end - 1).data()) {
                add(NameKind::Variable, each, std::string(each), found); // An enumerator.
                continue;
            }
            Name* name = add(NameKind::Type, each, std::string(key).append(" ").append(each), found);
            name->type = each == type.name() ? "" : type.name();
            name->lastLine = lastLineOf(body);
        }
    }

    std::vector<scan::Lexeme> m_lexemes;
    scan::Code m_code;
    scan::LineTable m_lines;
    std::string m_file;
    int m_firstLine;
};

class FileReader {
public:
    FileReader(std::string_view source, const std::string& file)
        : m_source(source), m_reader(source, file, 1), m_code(m_reader.code()), m_result{.file = file} {}

    FileNames read() {
        readDeclarations({0, m_code.size()}, false);
        for (const Directive& directive : directivesIn(m_source))
            readDirective(directive);
        for (Index at = 0; at < m_code.size(); ++at) {
            if (m_code.text(at) == groupsNamespace && m_code.text(at + 1) == ";")
                m_result.groupScopes.emplace(m_code.text(at - 1) == "=" ? m_code.text(at - 2) : "");
        }
        // The line of a constant or a macro shows its value too.
        constexpr std::size_t longestLine = 160;
        const std::vector<std::string_view> lines = splitLines(m_source);
        for (auto& [place, name] : m_found) {
            const std::string_view line = firstBytes(lines.at(name.line - 1), longestLine);
            if (!name.isFunction() && (name.kind != NameKind::Macro || name.signature.empty()))
                name.signature = trim(line.substr(0, line.find("//")));
            m_result.names.push_back(std::move(name));
        }
        return std::move(m_result);
    }

private:
    void readDirective(const Directive& directive) {
        if (const auto header = directive.isInclude() ? directive.header() : std::nullopt)
            m_result.includes.push_back(*header);
        const scan::Lexemes words = directive.operands();
        if (const auto macro = directive.name() == "define" ? scan::Macro::parse(words) : std::nullopt) {
            const std::string head = macro->takesArguments ? spell(words.first(words.size() - macro->body.size())) : "";
            m_reader.add(NameKind::Macro, directive.token().substr(0, 1), head, m_found)->text = macro->name;
        }
    }

    void readDeclarations(Range range, bool isInFunction) {
        const scan::Declarations declarations(m_code, range);
        for (const Declaration& each : declarations.all()) {
            Found found;
            m_reader.add(each, found);
            const Declaration* owner = each.parent ? &declarations[*each.parent] : nullptr;
            const bool isNested = owner != nullptr || isInFunction;
            for (const auto& [place, name] : found) {
                if (owner != nullptr && !owner->names.empty())
                    m_result.members[std::string(owner->name())].push_back(name);
                const bool isEnumerator = each.kind == DeclarationKind::Type && name.kind == NameKind::Variable;
                if (!isNested || isEnumerator || (each.isFunction() && !isInFunction))
                    m_found[place] = name;
            }
            if (each.isFunction() && !isInFunction)
                readLocalTypes(each.body);
        }
    }

    void readLocalTypes(Range body) {
        for (Index at = body.begin; at < body.end; ++at) {
            if (isAmong(m_code.text(at), {"typedef", "struct", "class", "union", "enum"})) {
                const Range range = readDeclaration(m_code, {at, body.end}, "").range;
                readDeclarations(range, true);
                at = range.end - 1;
            }
        }
    }

    std::string_view m_source;
    NameReader m_reader;
    const scan::Code& m_code;
    Found m_found;
    FileNames m_result;
};

/// Reads the statements that lie between the brackets which are still open at the end. The others are out of scope.
class ScopeReader {
public:
    explicit ScopeReader(const NameReader& reader) : m_reader(reader), m_code(reader.code()) {}

    Found read() {
        for (Index begin = 0, end = 0; begin < m_code.size(); begin = ++end) {
            while (end < m_code.size() && !staysOpen(end))
                end = m_code.after(end);
            const Index statements = m_code.text(begin - 1) == "(" ? readParentheses({begin, end}) : begin;
            if (statements == end) // Among arguments, a lambda's parameters.
                readUnfinished({.range = {begin, end}});
            readStatements({statements, end});
        }
        return std::move(m_found);
    }

private:
    bool staysOpen(Index at) const {
        const Index end = m_code.after(at);
        if (m_code.text(at) == "(")
            return end == at + 1;
        return m_code.text(at) == "{" && end == m_code.size() && (end == at + 1 || m_code.before(end) != at);
    }

    void readStatements(Range range) {
        for (Index at = range.begin; at < range.end;) {
            const std::string_view word = m_code.text(at);
            if (word == "}") { // The text started inside a block.
                m_found.clear();
                ++at;
            } else if (isAmong(word, {"case", "default", "public", "private", "protected"})) {
                while (at < range.end && m_code.text(at++) != ":") {
                }
            } else {
                const Declaration statement = readDeclaration(m_code, {at, range.end}, "");
                at = statement.range.end;
                declare(statement);
                if (at == range.end && !isAmong(m_code.text(at - 1), {";", "}"}))
                    readUnfinished(statement);
            }
        }
    }

    /// A call and `dim3 grid(n, m)` have the shape of a function's declaration too.
    void declare(const Declaration& statement) {
        const Range words = m_reader.statementOf(statement);
        if (statement.isFunction() && readDeclarators(m_code, {words.begin, statement.nameAt + 1}).empty())
            return;
        const Index first = statement.parameters.begin;
        const bool hasParameters = statement.parameters.empty() || scan::isFundamental(m_code.text(first)) ||
                                   m_code.isName(m_code.afterQualifiedName(first));
        const bool isSurelyFunction = hasParameters || !statement.body.empty() || m_code.text(words.end) == "{" ||
                                      m_code.has({words.begin, statement.nameAt}, "void") ||
                                      statement.space != scan::Space::Unmarked;
        if (statement.isFunction() && !isSurelyFunction)
            m_reader.addVariables(words, m_found);
        else
            m_reader.add(statement, m_found);
    }

    /// What its template head and its parentheses declare lasts until it ends.
    void readUnfinished(const Declaration& statement) {
        for (const scan::TemplateParameter& parameter : templateParametersOf(m_code, statement)) {
            const bool isType = isAmong(m_code.text(parameter.written.begin), {"typename", "class", "template"});
            if (!parameter.name.empty())
                m_reader.add(isType ? NameKind::Type : NameKind::Variable, parameter.name,
                             m_code.spell(parameter.written), m_found);
        }
        for (Index at = statement.range.begin; at < statement.range.end; at = m_code.after(at)) {
            if (m_code.text(at) == "(")
                readParentheses(m_code.inside(at));
        }
    }

    /// Reads a list of parameters, or the first part of a `for` or a condition, and returns its end.
    Index readParentheses(Range inside) {
        Range part{inside.begin, inside.begin};
        while (part.end < inside.end && !isAmong(m_code.text(part.end), {";", "}"}))
            part.end = m_code.after(part.end);
        const std::string_view before = m_code.text(inside.begin - 2);
        const bool isControl = isAmong(before, {"for", "if", "while", "switch", "constexpr"});
        const bool holdsParameters =
            !isControl && (before == "]" || m_found.contains(before.data()) || m_code.text(inside.end + 1) == "{");
        for (const Range each : isControl ? std::vector{part} : m_code.split(part)) {
            const std::vector<Declarator> declarators = readDeclarators(m_code, each);
            if (!declarators.empty() && (holdsParameters || !couldBeProduct(declarators.front())))
                m_reader.addVariables(each, m_found);
        }
        return part.end;
    }

    /// `a * b`, `a && b`.
    bool couldBeProduct(const Declarator& declarator) const {
        const Index first = declarator.type.begin;
        return !m_code.isName(declarator.nameAt - 1) && !scan::isFundamental(m_code.text(first)) &&
               m_code.text(first) != "const" && !isAmong(m_code.text(declarator.nameAt + 1), {"=", ":"});
    }

    const NameReader& m_reader;
    const scan::Code& m_code;
    Found m_found;
};

} // namespace

std::vector<std::string_view> Name::parameters() const {
    // The list is the one after the name; an attribute before the name may have its own.
    const std::size_t named = signature.find(text + '(');
    const std::size_t start = signature.find('(', named != npos ? named : signature.find(text));
    if (start == npos)
        return {};
    return splitParameters(std::string_view(signature).substr(start + 1, signature.rfind(')') - start - 1));
}

const Name* FileNames::functionAt(int line) const {
    // The last, since a body whose braces do not match seems to hold all that follows it.
    const auto found = std::find_if(names.rbegin(), names.rend(), [line](const Name& each) {
        return each.isFunction() && each.line <= line && line <= each.lastLine;
    });
    return found != names.rend() ? &*found : nullptr;
}

FileNames namesIn(std::string_view source, const std::string& file) {
    return FileReader(source, file).read();
}

std::map<const char*, Name> namesInScopeAfter(std::string_view text, const std::string& file, int firstLine) {
    const NameReader reader(text, file, firstLine);
    return ScopeReader(reader).read();
}

} // namespace kp::language

#include "core/source/scan/declarations.h"
#include "core/source/scan/declarator.h"

namespace kp::scan {
namespace {

class ShapeReader {
public:
    ShapeReader(const Code& code, Range within, std::string_view className)
        : m_code(code), m_end(within.end), m_className(className), m_at(within.begin) {
        m_result.range.begin = m_result.nameAt = within.begin;
    }

    Declaration read() {
        readTemplateHeads();
        m_start = m_at;
        const bool isMacroCall = readMacroCall();
        while (!isMacroCall && m_at < m_end && step()) {
        }
        m_result.range.end = std::clamp(m_at, m_result.range.begin + 1, m_end);
        if (isMacroCall)
            m_result.kind = DeclarationKind::MacroCall;
        else
            classify();
        return std::move(m_result);
    }

private:
    std::string_view text(Index ahead = 0) const { return m_at + ahead < m_end ? m_code.text(m_at + ahead) : ""; }

    void readTemplateHeads() {
        m_at += text() == "extern" && text(1) == "template" ? 1 : 0;
        while (text() == "template") {
            const Index end = m_code.afterAngles(m_at + 1).value_or(m_at + 1);
            m_result.templateParameters = {m_at + 2, end - 1};
            m_result.isTemplate = !m_result.templateParameters.empty();
            m_result.isInstance = !m_result.isTemplate;
            m_at = end;
        }
    }

    /// A name and parentheses with no type before them, or a lone name before a keyword that starts a declaration.
    bool readMacroCall() {
        if (!m_code.isName(m_at) || m_at != m_result.range.begin || text() == m_className)
            return false;
        if (isInCapitals(text()) && isAmong(text(1), {"namespace", "template", "using", "typedef", ""})) {
            ++m_at;
            return true;
        }
        if (!isInCapitals(text()) || text(1) != "(" || isAmong(text(2), {"*", "&"}))
            return false;
        const Index end = m_code.after(m_at + 1);
        if (m_code.text(end) == "{" && m_code.has({end, m_code.after(end)}, "threadIdx"))
            return false;
        m_at = isAmong(m_code.text(end), {"{", ";"}) ? m_code.after(end) : end;
        return true;
    }

    /// Returns false at the declaration's end.
    bool step() {
        const std::string_view word = text();
        if (word == ";") {
            ++m_at;
            return false;
        }
        if (word == "}" || (word == "__global__" && m_at > m_start && (m_hasInitializer || m_hasClassBody)))
            return false;
        if (word == "{")
            return readBraces();
        if (m_hasInitializer || !m_result.body.empty())
            m_at = m_code.after(m_at);
        else if (m_code.isName(m_at))
            readWord();
        else
            readSign();
        return true;
    }

    void readWord() {
        const std::string_view word = text();
        if (word == "__global__")
            m_result.space = Space::Kernel;
        else if (isAmong(word, {"__device__", "__constant__", "__shared__", "__managed__"}))
            m_result.space = std::max(m_result.space, Space::Device);
        else if (word == "__host__")
            m_result.space = std::max(m_result.space, Space::Host);
        else if (isAmong(word, {"struct", "class", "union", "enum"}) && !m_classKey)
            m_classKey = m_at;
        m_isTypedef = m_isTypedef || word == "typedef";
        m_result.isStatic = m_result.isStatic || word == "static";
        m_result.isImplied = m_result.isImplied || isAmong(word, {"virtual", "override", "operator"});

        if (isAttribute(word) && text(1) == "(") {
            m_at = m_code.after(m_at + 1);
        } else if (word == "operator" && !m_hasParameters) {
            m_lastName = m_at;
            for (m_at += 2; !isAmong(text(), {"(", ";", "{", ""});)
                ++m_at;
            m_afterLastName = m_at;
        } else {
            m_lastName = m_at;
            m_at = m_afterLastName = m_code.afterAngles(m_at + 1).value_or(m_at + 1);
        }
    }

    void readSign() {
        const std::string_view sign = text();
        const bool isPointerToFunction = isAmong(text(1), {"*", "&"});
        if (sign == "=") {
            m_hasInitializer = true;
        } else if (sign == ":" && m_hasParameters) {
            m_result.body = {m_at, m_at + 1};
        } else if (sign == "(" && m_at == m_afterLastName && m_at > m_start && !isPointerToFunction &&
                   !m_hasClassBody && (!m_hasParameters || isInCapitals(m_code.text(m_result.nameAt)))) {
            m_hasParameters = true;
            m_result.nameAt = m_lastName;
            m_result.parameters = m_code.inside(m_at);
        }
        m_at = m_code.after(m_at);
    }

    bool readBraces() {
        const Range braces{m_at, std::min(m_code.after(m_at), m_end)};
        const bool initialisesMember =
            !m_result.body.empty() && (m_code.isName(m_at - 1) || m_code.text(m_at - 1) == ">");
        m_at = braces.end;
        if (m_hasInitializer || initialisesMember)
            return true;
        if (m_hasParameters) {
            m_result.body = {m_result.body.empty() ? braces.begin : m_result.body.begin, braces.end};
            return false;
        }
        if (m_classKey && !m_hasClassBody) {
            m_hasClassBody = true;
            m_result.body = braces;
        }
        return m_hasClassBody || isAmong(text(), {";", ","});
    }

    void addName(Index at) {
        if (m_result.names.empty())
            m_result.nameAt = at;
        m_result.names.push_back(m_code.text(at));
    }

    void classify() {
        const Index end = m_result.range.end;
        const Range statement{m_start, m_code.text(end - 1) == ";" ? end - 1 : end};
        const std::string_view first = m_code.text(m_start);
        if (first == "static_assert")
            m_result.kind = DeclarationKind::Assertion;
        else if (first == "using" || first == "namespace" || first == "concept")
            classifyUsing(statement);
        else if (m_hasClassBody || (m_classKey == m_start && m_code.afterQualifiedName(m_start + 1) == statement.end))
            classifyType(statement);
        else if (m_hasParameters && !m_isTypedef && !isInitialisedByValue())
            classifyFunction();
        else
            classifyVariables(statement);
    }

    /// `dim3 block(16, 16);`
    bool isInitialisedByValue() const {
        const Lexeme& first = m_code[m_result.parameters.begin];
        return m_result.body.empty() &&
               (first.kind == LexemeKind::Number || first.kind == LexemeKind::Literal || first.text == "-");
    }

    void classifyUsing(Range statement) {
        const bool isDirective = m_code.text(m_start + 1) == "namespace";
        m_result.kind = isDirective ? DeclarationKind::UsingNamespace : DeclarationKind::Alias;
        if (isDirective)
            m_result.nameAt = m_start + (m_code.text(m_start + 2) == "::" ? 3 : 2);
        else
            addName(m_code.text(m_start + 2) == "=" ? m_start + 1 : statement.end - 1);
    }

    void classifyType(Range statement) {
        m_result.kind = DeclarationKind::Type;
        const Index headEnd = m_hasClassBody ? m_result.body.begin : statement.end;
        std::optional<Index> name;
        for (Index at = *m_classKey; at < headEnd && m_code.text(at) != ":"; at = m_code.after(at)) {
            if (m_code.text(at) == "<")
                break;
            const std::string_view word = m_code.text(at);
            if (m_code.isName(at) && !isSpecifier(word) && !isAttribute(word) && word != "final")
                name = at;
        }
        if (name)
            addName(*name);
        if (!m_hasClassBody)
            return;
        const Range objects{m_result.body.end, statement.end};
        const bool isHostState = m_result.space == Space::Unmarked && !m_isTypedef && m_className.empty() &&
                                 !m_code.has({m_start, headEnd}, "const") &&
                                 !m_code.has({m_start, headEnd}, "constexpr");
        for (const Range part : m_code.split(objects)) {
            Index at = part.begin;
            while (at < part.end && (!m_code.isName(at) || isAttribute(m_code.text(at))))
                at = m_code.after(at);
            if (at < part.end && isHostState)
                m_result.objects = objects;
            else if (at < part.end)
                addName(at);
        }
        if (m_code.text(*m_classKey) == "enum") {
            for (const Range enumerator : m_code.split(m_code.inside(m_result.body.begin)))
                addName(enumerator.begin);
        }
    }

    void classifyFunction() {
        m_result.kind = DeclarationKind::Function;
        const Index name = m_result.nameAt;
        addName(name);
        const bool isDestructor = m_code.text(name - 1) == "~";
        Index before = name - (isDestructor ? 2 : 1);
        if (m_code.text(before) == "::" && before > m_start) {
            for (int depth = 0; before > m_start && (depth > 0 || !m_code.isName(before)); --before)
                depth += static_cast<int>(m_code.text(before) == ">") - static_cast<int>(m_code.text(before) == "<");
            m_result.qualifier = m_code.text(before);
        }
        m_result.isImplied = m_result.isImplied || isAmong(m_result.name(), {m_className, m_result.qualifier});
        m_result.isConstant = m_code.text(m_start) == "const" || m_code.has({m_start, name}, "constexpr");
    }

    void classifyVariables(Range statement) {
        const std::vector<Declarator> declarators = readDeclarators(m_code, statement);
        if (declarators.empty())
            return;
        m_result.kind = m_isTypedef ? DeclarationKind::Alias : DeclarationKind::Variable;
        m_result.isConstant = true;
        for (const Declarator& declarator : declarators) {
            addName(declarator.nameAt);
            m_result.isConstant = m_result.isConstant && declarator.isConstant;
        }
    }

    const Code& m_code;
    Index m_end;
    std::string_view m_className;
    Index m_at;
    Index m_start = 0; ///< Past the template heads.
    Index m_lastName = 0;
    Index m_afterLastName = 0;
    std::optional<Index> m_classKey;
    bool m_hasParameters = false;
    bool m_hasInitializer = false;
    bool m_hasClassBody = false;
    bool m_isTypedef = false;
    Declaration m_result;
};

} // namespace

Declaration readDeclaration(const Code& code, Range within, std::string_view className) {
    return ShapeReader(code, within, className).read();
}

} // namespace kp::scan

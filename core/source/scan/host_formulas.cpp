#include "core/source/scan/host_formulas.h"

#include "core/base/error.h"
#include "core/expr/simplification.h"

#include <fmt/format.h>

#include <cmath>
#include <set>

namespace kp::scan {
namespace {

constexpr int deepestFormula = 60;
constexpr std::size_t longestFormula = 400;

/// Nothing for what is no launch expression, as an index or an assignment is not.
std::optional<std::string> asFormula(const std::string& text) {
    try {
        return text.size() <= longestFormula ? std::optional(simplified(text)) : std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

std::optional<std::string> converted(const std::optional<std::string>& text, const ArithmeticType& type) {
    if (!text)
        return std::nullopt;

    if (type.isReal)
        return asFormula("1.0 * (" + *text + ')');
    const auto value = constantValueOf(*text);
    if (!value)
        return asFormula("floor(" + *text + ')');
    const auto whole = value->isInteger() ? value->toWhole() : Number::real(std::trunc(value->toDouble())).toWhole();
    if (!whole)
        return std::nullopt;
    const Int128 span = Int128{1} << (8 * type.bytes);
    const Int128 wrapped = *whole & (span - 1);
    return Number::integer(type.isUnsigned || wrapped < span / 2 ? wrapped : wrapped - span).toString();
}

} // namespace

void HostFormulas::addNames(std::vector<Named> names, bool mustStayApart) {
    std::set<std::string> claimed;
    for (int depth = 0; depth < deepestFormula && !names.empty(); ++depth) {
        std::vector<Named> sources;
        for (const Named& each : names) {
            const Operand operand = m_values.plain(each.operand);
            const auto definition = m_values.definitionOf(operand);
            if (definition && definition->variable) {
                const Variable& variable = *definition->variable;
                if (arithmeticType({variable.declarator.type, variable.frame}).value_or(ArithmeticType()).isReal)
                    continue;
            }
            if (const std::string identity = m_values.identityOf(operand); !identity.empty()) {
                if (m_names.try_emplace(identity, each.name).second)
                    claimed.insert(identity);
                else if (mustStayApart && claimed.contains(identity))
                    m_names[identity].clear();
            }
            if (definition && definition->source && definition->isCertain)
                sources.push_back({each.name, *definition->source});
        }
        names = std::move(sources);
    }
}

SiteFormula HostFormulas::formulaOf(const Operand& operand, const std::optional<ArithmeticType>& type,
                                    std::string_view own) {
    m_own = own;
    m_isCertain = true;
    const Text text = type ? converted(textOf(operand, 0), *type) : textOf(operand, 0);
    return {text.value_or(""), text && m_isCertain};
}

HostFormulas::Text HostFormulas::textOf(Operand operand, int depth) {
    if (depth > deepestFormula || !m_scope.spend(operand.range.size()))
        return std::nullopt;
    operand = m_values.plain(std::move(operand));
    const Range range = operand.range;
    if (range.empty())
        return operand.axis ? Text("1") : std::nullopt;
    m_isCertain = m_isCertain && !m_code[range.begin].isDoubtful;
    const auto definition = m_values.definitionOf(operand);
    const Variable* variable = definition && definition->variable ? &*definition->variable : nullptr;
    if (operand.axis.value_or(0) > 0 && !(variable && m_values.isExtent(range.begin, operand.frame))) {
        const bool isNumber = (variable && arithmeticType({variable->declarator.type, variable->frame})) ||
                              textOf({range, operand.frame}, depth + 1);
        return isNumber ? Text("1") : std::nullopt;
    }
    if (const auto named = m_names.empty() ? m_names.end() : m_names.find(m_values.identityOf(operand));
        named != m_names.end() && !named->second.empty() && named->second != m_own)
        return named->second;
    if (definition)
        return textOfName(*definition, operand.axis.has_value(), depth + 1);
    if (range.size() == 1 && !m_code.isName(range.begin))
        return asFormula(std::string(m_code.text(range.begin)));

    for (Index at = range.begin; at < range.end; at = m_code.after(at)) {
        if (m_code.text(at) == "?")
            return textOfChoice(range, at, operand.frame, depth + 1);
    }
    std::string text;
    for (Index at = range.begin; at < range.end && text.size() <= longestFormula;) {
        text += m_code[at].followsSpace ? " " : "";
        if (m_code[at].kind == LexemeKind::Sign && m_code.text(at) != "(")
            text += m_code.text(at++);
        else if (const Text term = termAt(at, range, operand.frame, depth + 1))
            text += '(' + *term + ')';
        else
            return std::nullopt;
    }
    return asFormula(text);
}

HostFormulas::Text HostFormulas::textOfName(const Definition& definition, bool isSide, int depth) {
    m_isCertain = m_isCertain && definition.isCertain;
    Text text = definition.source ? textOf(*definition.source, depth) : std::nullopt;
    if (!text || !definition.variable)
        return text;
    if (!definition.isCertain && (*text == "0" || definition.source->range.empty())) // It only waits for its value.
        return std::nullopt;
    const Declarator& declarator = definition.variable->declarator;
    if (declarator.pointers + declarator.extents > 0)
        return declarator.extents == 0 && *text == "0" ? text : std::nullopt;
    if (isSide)
        return converted(text, {.bytes = 4, .isUnsigned = true});
    const auto type = arithmeticType({declarator.type, definition.variable->frame});
    m_isCertain = m_isCertain && (type || m_code.has(declarator.type, "auto"));
    return type ? converted(text, *type) : text;
}

/// Where the condition is unknown, a branch that is known is still worth trying: `argc > 1 ? atoi(argv[1]) : 16`.
HostFormulas::Text HostFormulas::textOfChoice(Range range, Index question, const FramePointer& frame, int depth) {
    Index colon = question;
    for (int open = 1; open > 0 && colon < range.end;) {
        colon = m_code.after(colon);
        open += static_cast<int>(m_code.text(colon) == "?") - static_cast<int>(m_code.text(colon) == ":");
    }
    const Text condition = textOf({{range.begin, question}, frame}, depth);
    const Text ifTrue = textOf({{question + 1, std::min(colon, range.end)}, frame}, depth);
    const Text ifFalse = textOf({{colon + 1, range.end}, frame}, depth);
    if (condition && ifTrue && ifFalse)
        return asFormula(fmt::format("({}) ? ({}) : ({})", *condition, *ifTrue, *ifFalse));
    m_isCertain = false;
    return ifFalse ? ifFalse : ifTrue;
}

/// A number, a name, a call, a cast or something in parentheses. It moves `at` past that.
HostFormulas::Text HostFormulas::termAt(Index& at, Range range, const FramePointer& frame, int depth) {
    const Index begin = at;
    at = m_code.after(at);
    if (depth > deepestFormula || begin >= range.end)
        return std::nullopt;
    if (m_code.text(begin) == "(" && at < range.end &&
        (m_code[at].kind != LexemeKind::Sign || m_code.text(at) == "(")) {
        const auto type = arithmeticType({m_code.inside(begin), frame});
        return type ? converted(termAt(at, range, frame, depth + 1), *type) : std::nullopt;
    }
    if (m_code.isName(begin)) {
        while (isAmong(m_code.text(at), {"::", "."}) && m_code.isName(at + 1) && at < range.end)
            at += 2;
        const Index opening = m_code.afterAngles(at).value_or(at);
        if (m_code.text(opening) == "(" && opening < range.end && !m_code.isMember(at - 1)) {
            const Index name = std::exchange(at, m_code.after(opening)) - 1;
            return resultOf(Call::readAt(m_code, name), frame, depth);
        }
        if (isAmong(m_code.text(begin), {"true", "false", "nullptr", "NULL"}))
            return m_code.text(begin) == "true" ? "1" : "0";
    }
    const bool isAllThereIs = begin == range.begin && at >= range.end; // It would come back here.
    return isAllThereIs ? std::nullopt : textOf({{begin, at}, frame}, depth);
}

/// Of a cast, of a function such as min, or of one of the user's that is a single return statement.
HostFormulas::Text HostFormulas::resultOf(const Call& call, const FramePointer& frame, int depth) {
    std::string_view name = m_code.text(call.nameAt);
    const std::vector<Range> arguments = call.arguments.value_or(std::vector<Range>());
    if (arguments.size() == 1) {
        if (name == "sizeof")
            return sizeOf({arguments[0], frame});
        const bool isCast = name == "static_cast" && call.templateArguments && !call.templateArguments->empty();
        if (const auto type =
                arithmeticType({isCast ? call.templateArguments->front() : Range{call.nameAt, call.nameAt + 1}, frame}))
            return converted(textOf({arguments[0], frame}, depth), *type);
    }
    const auto declared = m_scope.declarations().named(name);
    if (declared.empty()) {
        name.remove_suffix(isAmong(name, {"ceilf", "floorf"}) ? 1 : 0);
        if (!isAmong(name, {"min", "max", "ceil", "floor", "pow"}))
            return std::nullopt;
        std::vector<std::string> texts;
        for (const Range argument : arguments)
            texts.push_back(textOf({argument, frame}, depth).value_or(""));
        return asFormula(fmt::format("{}{}({})", name.starts_with('m') ? "" : "1.0 * ", name, join(texts, ", ")));
    }
    const Declaration& function = m_scope.declarations()[declared.back()];
    const bool isOverloaded =
        declared.size() > 2 || (declared.size() == 2 && !m_scope.declarations()[declared[0]].body.empty());
    if (!function.isFunction() || isOverloaded || m_code.text(function.body.begin + 1) != "return")
        return std::nullopt;
    const auto inner = std::make_shared<const Frame>(Frame{&function, call, frame});
    const Text text = textOf({{function.body.begin + 2, function.body.end - 2}, inner}, depth);
    const auto type = arithmeticType({{function.nameAt - 1, function.nameAt}, inner});
    return type ? converted(text, *type) : text;
}

std::optional<ArithmeticType> HostFormulas::arithmeticType(const Expression& type) const {
    Expression current = type;
    for (int aliases = 0; aliases < 4; ++aliases) {
        const auto text = m_types.resolve(current);
        if (const auto named = text ? ArithmeticType::named(lex(*text)) : std::nullopt)
            return named;
        const auto alias = m_scope.variableAt(current.range.end - 1, current.frame);
        if (!alias || !alias->declarator.isAlias || alias->declarator.pointers + alias->declarator.extents > 0)
            break;
        const Range target = alias->declarator.type;
        current = {target.empty() ? alias->declarator.initializer : Range{target.begin + 1, target.end}, alias->frame};
    }
    return std::nullopt;
}

HostFormulas::Text HostFormulas::sizeOf(const Expression& type) const {
    if (const auto arithmetic = arithmeticType(type))
        return std::to_string(arithmetic->bytes);
    const std::string name = m_types.resolve(type).value_or("");
    if (isAmong(name, {"half", "__half", "nv_bfloat16", "__nv_bfloat16"}))
        return "2";
    const bool isVector = name.size() > 1 && name.back() >= '1' && name.back() <= '4';
    const auto element =
        isVector ? ArithmeticType::named(lex(std::string_view(name).substr(0, name.size() - 1))) : std::nullopt;
    return element ? Text(std::to_string(element->bytes * (name.back() - '0'))) : std::nullopt;
}

} // namespace kp::scan

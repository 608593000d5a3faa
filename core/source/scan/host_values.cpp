#include "core/source/scan/host_values.h"

#include <fmt/format.h>

namespace kp::scan {
namespace {

std::optional<std::size_t> axisNamed(std::string_view name) {
    return isAmong(name, {"x", "y", "z"}) ? std::optional<std::size_t>(name.front() - 'x') : std::nullopt;
}

} // namespace

bool HostValues::isExtent(Index at, const FramePointer& frame) const {
    const auto variable = m_code.isName(at) ? m_scope.variableAt(at, frame) : std::nullopt;
    return variable && (m_code.has(variable->declarator.type, "dim3") ||
                        m_code.text(variable->declarator.initializer.begin) == "dim3");
}

Operand HostValues::plain(Operand operand) const {
    while (!operand.range.empty() && m_scope.spend()) {
        const auto [begin, end] = operand.range;
        const Index opening = begin + (operand.axis && m_code.text(begin) == "dim3" ? 1 : 0);
        if (isAmong(m_code.text(opening), {"(", "{"}) && m_code.after(opening) == end && end > opening + 1) {
            operand.range = m_code.inside(opening);
        } else if (!operand.axis) {
            const auto side =
                end == begin + 3 && m_code.text(begin + 1) == "." ? axisNamed(m_code.text(begin + 2)) : std::nullopt;
            return side && isExtent(begin, operand.frame) ? Operand{{begin, begin + 1}, operand.frame, side} : operand;
        } else if (const std::vector<Range> sides = m_code.split(operand.range); sides.size() > 1) {
            operand = *operand.axis < sides.size() ? Operand{sides[*operand.axis], operand.frame}
                                                   : Operand{{}, operand.frame, operand.axis};
        } else if (*operand.axis > 0 || (end == begin + 1 && isExtent(begin, operand.frame))) {
            break;
        } else {
            operand.axis.reset();
        }
    }
    return operand;
}

std::optional<Operand> HostValues::templateArgumentAt(Index at, const FramePointer& frame) const {
    const Declaration* function = frame->declaration;
    const Declaration* owner = function != nullptr && function->parent && !function->isTemplate
                                   ? &m_scope.declarations()[*function->parent]
                                   : function;
    const auto parameters = owner != nullptr ? templateParametersOf(m_code, *owner) : std::vector<TemplateParameter>();
    const auto parameter = std::ranges::find(parameters, m_code.text(at), &TemplateParameter::name);
    if (parameter == parameters.end())
        return std::nullopt;
    const auto index = static_cast<std::size_t>(parameter - parameters.begin());
    if (frame->call && frame->call->templateArguments && index < frame->call->templateArguments->size())
        return Operand{(*frame->call->templateArguments)[index], frame->caller};
    return Operand{frame->call ? parameter->defaultValue : Range(), frame};
}

/// The value of an assignment that is a whole statement, and that always runs on the way to the use.
std::optional<Range> HostValues::assignedAt(Index change, Index usedAt) const {
    const Index equals = change + (m_code.text(change + 1) == "." ? 3 : 1);
    const Index block = m_scope.enclosing(change);
    if (m_code.text(equals) != "=" || !isAmong(m_code.text(change - 1), {";", "{", "}", ":"}) ||
        m_code.text(block) != "{" || m_code.after(block) <= usedAt)
        return std::nullopt;
    for (const char* label : {"case", "default"}) {
        const auto isInBlock = [&](Index at) { return m_scope.enclosing(at) == block; };
        if (std::ranges::any_of(m_scope.occurrences(label, {change, usedAt}), isInBlock))
            return std::nullopt;
    }
    Index end = equals;
    while (end < m_code.after(block) && m_code.text(end) != ";" && m_scope.spend())
        end = m_code.after(end);
    return Range{equals + 1, end};
}

/// Whether the use cannot be reached from the change without passing the definition again.
bool HostValues::comesTooLate(Index change, Index usedAt, Index definingBlock) const {
    Index top = change;
    while (m_scope.enclosing(top) != definingBlock && m_scope.enclosing(top) != top && m_scope.spend())
        top = m_scope.enclosing(top);
    return m_code.text(definingBlock) == "{" && (change >= m_code.after(definingBlock) || top == change ||
                                                 (top > usedAt && m_code.text(top - 1) != "while"));
}

std::optional<Definition> HostValues::definitionOf(const Operand& operand) const {
    const auto [begin, end] = operand.range;
    const Index at = end - 1;
    const bool isInNamespace =
        end == begin + 3 && m_code.text(begin + 1) == "::" && m_scope.declarations().isNamespace(m_code.text(begin));
    if ((end != begin + 1 && !isInNamespace) || !m_code.isName(at))
        return std::nullopt;
    Definition found{.variable = m_scope.variableAt(at, operand.frame)};
    if (!found.variable || !found.variable->isLocal) {
        if (auto argument = templateArgumentAt(at, operand.frame))
            return Definition{std::move(argument)};
    }
    if (!found.variable)
        return std::nullopt;

    const Variable& variable = *found.variable;
    const Declarator& declarator = variable.declarator;
    if (!variable.isParameter)
        found.source = {declarator.initializer, variable.frame, operand.axis};
    else if (variable.passed)
        found.source = {variable.passed->range, variable.passed->frame, operand.axis};
    // A member or a global pointer is set in ways that leave no trace here, as by a constructor or in another file.
    found.isCertain =
        variable.isLocal || declarator.isConstant || (!variable.frame->declaration->parent && declarator.pointers == 0);
    const bool isInOrder = variable.isLocal && !m_code.has(declarator.type, "static");
    Index block = variable.isParameter ? variable.reach.begin : m_scope.enclosing(declarator.nameAt);
    for (const Index change : m_scope.changesOf(variable)) {
        const bool isOfSide = m_code.text(change + 1) == ".";
        if (isOfSide && axisNamed(m_code.text(change + 2)) != operand.axis)
            continue;
        const auto value = isInOrder && change < at ? assignedAt(change, at) : std::nullopt;
        if (isInOrder && (change > at || (value && value->contains(at)))) {
            found.isCertain = found.isCertain && comesTooLate(change, at, block);
            continue;
        }
        ++found.changesBefore;
        found.isCertain = found.isCertain && value;
        if (value) {
            found.source = {*value, variable.frame, isOfSide ? std::nullopt : operand.axis};
            block = m_scope.enclosing(change);
        }
    }
    // With the allowance spent, a change may have gone unseen.
    found.isCertain = found.isCertain && m_scope.spend();
    return found;
}

std::string HostValues::identityOf(const Operand& operand) const {
    if (const auto definition = definitionOf(operand)) {
        return definition->variable ? fmt::format("{} {} {}", definition->variable->declarator.nameAt,
                                                  definition->changesBefore, operand.axis.value_or(0))
                                    : "";
    }
    const Lexemes lexemes = m_code.lexemesOf(operand.range);
    if (operand.axis || lexemes.empty() || std::ranges::any_of(lexemes, &Lexeme::isName))
        return {};
    std::string places;
    for (const Lexeme& lexeme : lexemes)
        places += fmt::to_string(fmt::ptr(lexeme.text.data()));
    return places;
}

} // namespace kp::scan

#include "core/source/scan/host_values.h"

#include "core/base/text.h"

#include <cmath>

namespace kp::scan {
namespace {

constexpr int deepest = 40;

std::optional<std::uint32_t> toSide(const std::optional<Constant>& number) {
    const auto integer = number ? toInteger(*number) : std::nullopt;
    return integer && *integer > 0 && *integer <= UINT32_MAX ? std::optional<std::uint32_t>(*integer) : std::nullopt;
}

std::uint32_t* sideNamed(Dim3& extent, std::string_view name) {
    return name == "x" ? &extent.x : (name == "y" ? &extent.y : (name == "z" ? &extent.z : nullptr));
}

std::optional<Constant> applyLibraryFunction(std::string_view name, std::span<const Constant> arguments) {
    if (arguments.size() == 2 && (name == "min" || name == "max"))
        return (toReal(arguments[0]) < toReal(arguments[1])) == (name == "min") ? arguments[0] : arguments[1];
    if (arguments.size() == 2 && name == "pow")
        return std::pow(toReal(arguments[0]), toReal(arguments[1]));
    if (arguments.size() == 1 && isAmong(name, {"ceil", "ceilf", "floor", "floorf"}))
        return name.starts_with('c') ? std::ceil(toReal(arguments[0])) : std::floor(toReal(arguments[0]));
    return std::nullopt;
}

} // namespace

std::optional<Constant> HostValues::valueOf(const Expression& expression, int depth) const {
    const Range range = expression.range;
    if (depth > deepest || !m_scope.spend(range.size()))
        return std::nullopt;
    const auto value = evaluate(m_code.lexemesOf(range), [&](std::size_t& offset) {
        auto at = static_cast<Index>(range.begin + offset);
        const auto operand = operandAt(at, expression.frame, depth + 1);
        offset = at - range.begin;
        return operand;
    });
    // With the allowance spent, a change of some variable may have gone unseen.
    return m_scope.spend() ? value : std::nullopt;
}

std::optional<Constant> HostValues::operandAt(Index& at, const FramePointer& frame, int depth) const {
    while (m_code.text(at + 1) == "::" && m_code.isName(at + 2))
        at += 2;
    const Index name = at++;
    const Index opening = isAmong(m_code.text(name), {"min", "max"}) ? m_code.afterAngles(at).value_or(at) : at;
    if (m_code.text(opening) == "(") {
        at = m_code.after(opening);
        return m_code.text(name) == "sizeof" ? sizeOf({m_code.inside(opening), frame})
                                             : resultOf(Call::readAt(m_code, name), frame, depth);
    }
    const auto variable = m_scope.variableAt(name, frame);
    if (m_code.text(at) == ".") {
        at += 2;
        auto extent = variable ? extentOfVariable(*variable, name, depth) : std::nullopt;
        const std::uint32_t* side = extent ? sideNamed(*extent, m_code.text(name + 2)) : nullptr;
        return side != nullptr ? std::optional<Constant>(std::int64_t{*side}) : std::nullopt;
    }
    const auto parameters = frame->declaration != nullptr ? frame->declaration->templateParameters : Range();
    if (variable && (variable->isLocal || !m_code.has(parameters, m_code.text(name))))
        return valueOfVariable(*variable, name, depth);
    const auto argument = m_types.resolve({{name, name + 1}, frame});
    if (!argument)
        return std::nullopt;
    return evaluate(lex(*argument), [](std::size_t& offset) {
        ++offset;
        return std::nullopt;
    });
}

/// Of a function such as min, or of one of the user's that is a single return statement.
std::optional<Constant> HostValues::resultOf(const Call& call, const FramePointer& frame, int depth) const {
    const std::string_view name = m_code.text(call.nameAt);
    const auto declared = m_scope.declarations().named(name);
    if (!call.arguments)
        return std::nullopt;
    if (declared.empty()) {
        std::vector<Constant> arguments;
        for (const Range argument : *call.arguments) {
            const auto value = valueOf({argument, frame}, depth);
            if (!value)
                return std::nullopt;
            arguments.push_back(*value);
        }
        return applyLibraryFunction(name, arguments);
    }
    const Declaration& function = m_scope.declarations()[declared.back()];
    const bool isOverloaded =
        declared.size() > 2 || (declared.size() == 2 && !m_scope.declarations()[declared[0]].body.empty());
    if (!function.isFunction() || isOverloaded || m_code.text(function.body.begin + 1) != "return")
        return std::nullopt;
    const auto inner = std::make_shared<const Frame>(Frame{&function, call, frame});
    const auto value = valueOf({{function.body.begin + 2, function.body.end - 2}, inner}, depth);
    const auto type = ArithmeticType::named(m_code.lexemesOf({function.nameAt - 1, function.nameAt}));
    return value && type ? type->convert(*value) : value;
}

std::optional<ArithmeticType> HostValues::arithmeticType(const Expression& type) const {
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

std::optional<Constant> HostValues::sizeOf(const Expression& type) const {
    if (const auto arithmetic = arithmeticType(type))
        return std::int64_t{arithmetic->bytes};
    const std::string name = m_types.resolve(type).value_or("");
    if (isAmong(name, {"half", "__half", "nv_bfloat16", "__nv_bfloat16"}))
        return std::int64_t{2};
    const bool isVector = name.size() > 1 && name.back() >= '1' && name.back() <= '4';
    const auto element =
        isVector ? ArithmeticType::named(lex(std::string_view(name).substr(0, name.size() - 1))) : std::nullopt;
    return element ? std::optional<Constant>(std::int64_t{element->bytes} * (name.back() - '0')) : std::nullopt;
}

/// The value after an '=' that starts a statement of the variable's own block, before the use: one that always runs.
std::optional<Range> HostValues::assignedAt(Index equals, const Variable& variable, Index usedAt) const {
    const Index name = equals - (m_code.text(equals - 2) == "." ? 3 : 1);
    if (!variable.isLocal || m_code.text(equals) != "=" || equals > usedAt ||
        !isAmong(m_code.text(name - 1), {";", "}"}))
        return std::nullopt;
    Index at = variable.reach.begin;
    while (at < name && m_scope.spend())
        at = m_code.after(at);
    if (at != name)
        return std::nullopt;
    while (at < variable.reach.end && m_code.text(at) != ";")
        at = m_code.after(at);
    return at < usedAt ? std::optional(Range{equals + 1, at}) : std::nullopt;
}

std::optional<Constant> HostValues::valueOfVariable(const Variable& variable, Index usedAt, int depth) const {
    const Declarator& declarator = variable.declarator;
    const std::vector<Index> changes = m_scope.changesOf(variable);
    std::optional<Expression> source = variable.passed;
    if (changes.empty() && !variable.isParameter) {
        source = {declarator.initializer, variable.frame};
    } else if (!changes.empty()) {
        const auto assigned = changes.size() == 1 ? assignedAt(changes[0] + 1, variable, usedAt) : std::nullopt;
        source = assigned ? std::optional(Expression{*assigned, variable.frame}) : std::nullopt;
    }
    const auto value = source && declarator.pointers + declarator.extents == 0 ? valueOf(*source, depth) : std::nullopt;
    if (!value || m_code.has(declarator.type, "auto"))
        return value;
    const auto type = arithmeticType({declarator.type, variable.frame});
    return type ? type->convert(*value) : std::nullopt;
}

std::optional<Dim3> HostValues::extentOfList(const Expression& list, int depth) const {
    const std::vector<Range> parts = m_code.split(list.range);
    if (parts.size() == 1)
        return extentOf({parts[0], list.frame}, depth + 1);
    std::array<std::uint32_t, 3> sides{1, 1, 1};
    for (std::size_t axis = 0; axis < parts.size(); ++axis) {
        const auto side = toSide(valueOf({parts[axis], list.frame}, depth + 1));
        if (!side || axis == sides.size())
            return std::nullopt;
        sides.at(axis) = *side;
    }
    return Dim3{sides[0], sides[1], sides[2]};
}

std::optional<Dim3> HostValues::extentOfVariable(const Variable& variable, Index usedAt, int depth) const {
    const Declarator& declarator = variable.declarator;
    if (!m_code.has(declarator.type, "dim3") && m_code.text(declarator.initializer.begin) != "dim3")
        return std::nullopt;
    std::optional<Dim3> extent;
    if (!variable.isParameter)
        extent = extentOfList({declarator.initializer, variable.frame}, depth + 1);
    else if (variable.passed)
        extent = extentOf(*variable.passed, depth + 1);
    for (const Index change : m_scope.changesOf(variable)) {
        const bool isOfSide = m_code.text(change + 1) == ".";
        const auto assigned = assignedAt(change + (isOfSide ? 3 : 1), variable, usedAt);
        if (!assigned)
            return std::nullopt;
        if (!isOfSide) {
            extent = extentOf({*assigned, variable.frame}, depth + 1);
            continue;
        }
        const auto value = toSide(valueOf({*assigned, variable.frame}, depth + 1));
        std::uint32_t* side = extent ? sideNamed(*extent, m_code.text(change + 2)) : nullptr;
        if (side != nullptr && value)
            *side = *value;
        else
            extent.reset();
    }
    return m_scope.spend() ? extent : std::nullopt;
}

std::optional<Dim3> HostValues::extentOf(const Expression& expression, int depth) const {
    const auto [begin, end] = expression.range;
    if (depth > deepest)
        return std::nullopt;
    const Index opening = begin + (m_code.text(begin) == "dim3" ? 1 : 0);
    if (isAmong(m_code.text(opening), {"(", "{"}) && m_code.after(opening) == end)
        return extentOfList({m_code.inside(opening), expression.frame}, depth + 1);
    const auto variable = end == begin + 1 ? m_scope.variableAt(begin, expression.frame) : std::nullopt;
    if (const auto extent = variable ? extentOfVariable(*variable, begin, depth + 1) : std::nullopt)
        return extent;
    const auto side = toSide(valueOf(expression, depth + 1));
    return side ? std::optional(Dim3{*side}) : std::nullopt;
}

std::optional<std::uint64_t> HostValues::bytesBehind(const Expression& pointer, int depth) const {
    Index name = pointer.range.begin;
    if (m_code.text(name) == "(") // A cast.
        name = m_code.after(name);
    const auto variable = name + 1 == pointer.range.end ? m_scope.variableAt(name, pointer.frame) : std::nullopt;
    if (!variable || depth > deepest)
        return std::nullopt;
    if (variable->passed)
        return bytesBehind(*variable->passed, depth + 1);
    std::optional<std::uint64_t> bytes;
    for (const Index change : m_scope.changesOf(*variable)) {
        Index opening = change;
        for (int steps = 0; steps < 3 && !m_code.text(m_scope.enclosing(opening) - 1).starts_with("cuda"); ++steps)
            opening = m_scope.enclosing(opening);
        opening = m_scope.enclosing(opening);
        if (!isAmong(m_code.text(opening - 1),
                     {"cudaMalloc", "cudaMallocManaged", "cudaMallocAsync", "cudaMallocHost", "cudaHostAlloc"}))
            continue;
        const std::vector<Range> arguments = m_code.split(m_code.inside(opening));
        const FramePointer frame = variable->isLocal ? variable->frame : m_scope.framesAt(change).front();
        const auto size = arguments.size() > 1 ? valueOf({arguments[1], frame}, depth + 1) : std::nullopt;
        const auto integer = size ? toInteger(*size) : std::nullopt;
        if (!integer || *integer <= 0)
            return std::nullopt;
        bytes = std::max<std::uint64_t>(bytes.value_or(0), *integer);
    }
    return bytes;
}

} // namespace kp::scan

#include "core/expr/simplification.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/expr/expression.h"
#include "core/expr/operations.h"

#include <fmt/format.h>

#include <algorithm>

namespace kp {
namespace {

using Part = Expression::Node;
using PartKind = Expression::NodeKind;

/// How tightly a term holds together. Whatever is rarer than arithmetic always gets parentheses.
enum class Binding { Loose, Sum, Product, Whole };

struct Written {
    std::string text;
    Binding binding = Binding::Whole;

    std::string within(Binding least) const { return binding < least ? '(' + text + ')' : text; }
};

bool applies(const Part& term, std::string_view name, std::size_t operandCount = 2) {
    return term.kind == PartKind::Call && term.operation->name == name && term.operands.size() == operandCount;
}

bool isLiteral(const Part& term, const Number& value) {
    return term.kind == PartKind::Literal && term.literal == value;
}

Written written(const Part& term) {
    if (term.kind == PartKind::Name)
        return {term.name};
    if (term.kind == PartKind::Literal) {
        const std::string text = term.literal.toString();
        const bool lacksPoint = !term.literal.isInteger() && text.find_first_of(".en") == npos;
        return {text + (lacksPoint ? ".0" : ""), text.starts_with('-') ? Binding::Loose : Binding::Whole};
    }
    const auto part = [&](std::size_t index, Binding least) { return written(term.operands.at(index)).within(least); };
    if (term.kind == PartKind::Choice)
        return {fmt::format("{} ? {} : {}", part(0, Binding::Sum), part(1, Binding::Sum), part(2, Binding::Sum)),
                Binding::Loose};
    const std::string_view sign =
        term.kind == PartKind::Call ? term.operation->name : (term.kind == PartKind::And ? "&&" : "||");
    const bool isUnary = term.operands.size() == 1;
    if (isIdentifier(sign))
        return {fmt::format("{}({}{})", sign, part(0, Binding::Loose), isUnary ? "" : ", " + part(1, Binding::Loose))};
    if (isUnary)
        return {fmt::format("{}{}", sign, part(0, Binding::Whole)), Binding::Loose};
    const auto between = [&](Binding left, Binding right) {
        return fmt::format("{} {} {}", part(0, left), sign, part(1, right));
    };
    if (isAmong(sign, {"+", "-"}))
        return {between(Binding::Sum, Binding::Product), Binding::Sum};
    if (isAmong(sign, {"*", "/", "%"}))
        return {between(Binding::Product, Binding::Whole), Binding::Product};
    return {between(Binding::Whole, Binding::Whole), Binding::Loose};
}

bool isWholeNumber(const Part& term) {
    if (term.kind == PartKind::Literal)
        return term.literal.isInteger();
    if (applies(term, "ceil", 1) || applies(term, "floor", 1) || applies(term, "round", 1))
        return true;
    return !applies(term, "sqrt", 1) && std::ranges::all_of(term.operands, isWholeNumber);
}

/// The a of `a + b - 1`, `a + (b - 1)`, `a - 1 + b`, and of `a + 255` where b is 256. Otherwise null.
const Part* roundedUp(const Part& sum, const Part& divisor) {
    const auto isDivisor = [&](const Part& term) { return written(term).text == written(divisor).text; };
    const auto lessOne = [](const Part& term) {
        return applies(term, "-") && isLiteral(term.operands[1], Number::integer(1)) ? &term.operands.front() : nullptr;
    };
    if (const Part* inner = lessOne(sum))
        return applies(*inner, "+") && isDivisor(inner->operands[1]) ? &inner->operands.front() : nullptr;
    if (!applies(sum, "+"))
        return nullptr;
    const Part& added = sum.operands[1];
    if (isDivisor(added))
        return lessOne(sum.operands[0]);
    const bool isOneShort = divisor.kind == PartKind::Literal
                                ? isLiteral(added, Number::integer(divisor.literal.toWhole().value_or(0) - 1))
                                : lessOne(added) != nullptr && isDivisor(*lessOne(added));
    return isOneShort ? &sum.operands.front() : nullptr;
}

Part reduced(Part term) {
    for (Part& operand : term.operands)
        operand = reduced(std::move(operand));
    const auto isConstant = [](const Part& each) { return each.kind == PartKind::Literal; };
    if (term.kind == PartKind::Choice && isConstant(term.operands[0]))
        return term.operands[term.operands[0].literal.toDouble() != 0 ? 1 : 2];
    if (!term.operands.empty() && std::ranges::all_of(term.operands, isConstant))
        return {.literal = Expression(written(term).text).evaluate([](const std::string&) { return std::nullopt; })};
    if (applies(term, "*") && isLiteral(term.operands[0], Number::real(1)) && !isWholeNumber(term.operands[1]))
        return term.operands[1];
    if (applies(term, "floor", 1)) {
        const Part& inner = term.operands[0];
        const bool isMadeReal = applies(inner, "*") && isLiteral(inner.operands[0], Number::real(1));
        if (const Part& value = isMadeReal ? inner.operands[1] : inner; isWholeNumber(value))
            return value;
    }
    if (const Part* dividend =
            applies(term, "/") && isWholeNumber(term) ? roundedUp(term.operands[0], term.operands[1]) : nullptr)
        return {
            .kind = PartKind::Call, .operation = findOperation("cdiv", 2), .operands = {*dividend, term.operands[1]}};
    return term;
}

void addFactors(const Part& term, std::vector<std::string>& factors) {
    if (!applies(term, "*"))
        return factors.push_back(written(term).text);
    for (const Part& operand : term.operands)
        addFactors(operand, factors);
}

} // namespace

std::string simplified(std::string_view text) {
    return written(reduced(Expression(text).root())).text;
}

std::vector<std::string> factorsOf(std::string_view text) {
    std::vector<std::string> factors;
    addFactors(reduced(Expression(text).root()), factors);
    return factors;
}

std::optional<Number> constantValueOf(std::string_view text) {
    try {
        const Part term = reduced(Expression(text).root());
        return term.kind == PartKind::Literal ? std::optional(term.literal) : std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

} // namespace kp

#include "core/expr/operations.h"

#include "core/base/error.h"

#include <cmath>
#include <functional>
#include <limits>
#include <numbers>

namespace kp {
namespace {

using Operands = std::span<const Number>;

Error overflow() {
    return badInput("The result is too large for an integer.");
}

Int128 whole(const Number& value) {
    const auto exact = value.toWhole();
    if (!exact)
        throw badInput("{} is not a whole number.", value.toString());
    return *exact;
}

bool areIntegers(Operands values) {
    return values[0].isInteger() && values[1].isInteger();
}

Int128 product(Int128 left, Int128 right) {
    Int128 result = 0;
    if (__builtin_mul_overflow(left, right, &result))
        throw overflow();
    return result;
}

Number add(Operands values) {
    if (!areIntegers(values))
        return Number::real(values[0].toDouble() + values[1].toDouble());
    Int128 result = 0;
    if (__builtin_add_overflow(whole(values[0]), whole(values[1]), &result))
        throw overflow();
    return Number::integer(result);
}

Number negate(Operands values) {
    return values[0].isInteger() ? Number::integer(product(whole(values[0]), -1)) : Number::real(-values[0].toDouble());
}

Number subtract(Operands values) {
    return add(std::array{values[0], negate(values.subspan(1))});
}

Number multiply(Operands values) {
    if (!areIntegers(values))
        return Number::real(values[0].toDouble() * values[1].toDouble());
    return Number::integer(product(whole(values[0]), whole(values[1])));
}

struct Division {
    Int128 quotient;
    Int128 remainder;
};

Division divideWhole(Operands values) {
    const Int128 dividend = whole(values[0]);
    const Int128 divisor = whole(values[1]);
    if (divisor == 0)
        throw badInput("Division by zero.");
    if (divisor == -1)
        return {product(dividend, -1), 0};
    return {dividend / divisor, dividend % divisor};
}

Number divide(Operands values) {
    if (!areIntegers(values))
        return Number::real(values[0].toDouble() / values[1].toDouble());
    return Number::integer(divideWhole(values).quotient);
}

Number divideRoundingUp(Operands values) {
    const auto [quotient, remainder] = divideWhole(values);
    const bool wasRoundedDown = remainder != 0 && (remainder > 0) == (whole(values[1]) > 0);
    return Number::integer(quotient + (wasRoundedDown ? 1 : 0));
}

Number power(Operands values) {
    if (!areIntegers(values) || whole(values[1]) < 0)
        return Number::real(std::pow(values[0].toDouble(), values[1].toDouble()));
    Int128 result = 1;
    Int128 base = whole(values[0]);
    for (Int128 exponent = whole(values[1]); exponent > 0; exponent /= 2) {
        if (exponent % 2 != 0)
            result = product(result, base);
        if (exponent > 1)
            base = product(base, base);
    }
    return Number::integer(result);
}

int shiftCount(const Number& value) {
    const Int128 count = whole(value);
    if (count < 0 || count > 126)
        throw badInput("Cannot shift by {} bits.", count);
    return static_cast<int>(count);
}

template <typename Relation>
bool holds(Operands values) {
    return areIntegers(values) ? Relation{}(whole(values[0]), whole(values[1]))
                               : Relation{}(values[0].toDouble(), values[1].toDouble());
}

template <typename Relation>
Number compare(Operands values) {
    return Number::integer(holds<Relation>(values) ? 1 : 0);
}

template <typename Bitwise>
Number combineBits(Operands values) {
    return Number::integer(Bitwise{}(whole(values[0]), whole(values[1])));
}

template <double (*Function)(double)>
Number realFunction(Operands values) {
    return Number::real(Function(values[0].toDouble()));
}

template <double (*Function)(double)>
Number rounding(Operands values) {
    return values[0].isInteger() ? values[0] : Number::integer(whole(realFunction<Function>(values)));
}

constexpr auto operations = std::to_array<Operation>({
    {"+", 2, add},
    {"-", 2, subtract},
    {"*", 2, multiply},
    {"/", 2, divide},
    {"%", 2, [](Operands values) { return Number::integer(divideWhole(values).remainder); }},
    {"**", 2, power},
    {"<<", 2,
     [](Operands values) { return Number::integer(product(whole(values[0]), Int128{1} << shiftCount(values[1]))); }},
    {">>", 2, [](Operands values) { return Number::integer(whole(values[0]) >> shiftCount(values[1])); }},
    {"&", 2, combineBits<std::bit_and<>>},
    {"|", 2, combineBits<std::bit_or<>>},
    {"<", 2, compare<std::less<>>},
    {"<=", 2, compare<std::less_equal<>>},
    {">", 2, compare<std::greater<>>},
    {">=", 2, compare<std::greater_equal<>>},
    {"==", 2, compare<std::equal_to<>>},
    {"!=", 2, compare<std::not_equal_to<>>},
    {"+", 1, [](Operands values) { return values[0]; }},
    {"-", 1, negate},
    {"~", 1, [](Operands values) { return Number::integer(~whole(values[0])); }},
    {"!", 1, [](Operands values) { return Number::integer(values[0].toDouble() == 0 ? 1 : 0); }},
    {"cdiv", 2, divideRoundingUp},
    {"pow", 2, power},
    {"xor", 2, combineBits<std::bit_xor<>>},
    {"min", 2, [](Operands values) { return values[holds<std::less<>>(values) ? 0 : 1]; }},
    {"max", 2, [](Operands values) { return values[holds<std::greater<>>(values) ? 0 : 1]; }},
    {"abs", 1, [](Operands values) { return values[0].toDouble() < 0 ? negate(values) : values[0]; }},
    {"floor", 1, rounding<std::floor>},
    {"ceil", 1, rounding<std::ceil>},
    {"round", 1, rounding<std::round>},
    {"sqrt", 1, realFunction<std::sqrt>},
    {"exp", 1, realFunction<std::exp>},
    {"log", 1, realFunction<std::log>},
    {"log2", 1, realFunction<std::log2>},
    {"sin", 1, realFunction<std::sin>},
    {"cos", 1, realFunction<std::cos>},
    {"tan", 1, realFunction<std::tan>},
    {"tanh", 1, realFunction<std::tanh>},
    {"atan2", 2, [](Operands values) { return Number::real(std::atan2(values[0].toDouble(), values[1].toDouble())); }},
    {"hypot", 2, [](Operands values) { return Number::real(std::hypot(values[0].toDouble(), values[1].toDouble())); }},
});

} // namespace

const Operation* findOperation(std::string_view name, std::size_t operandCount) {
    for (const Operation& operation : operations) {
        if (operation.name == name && operation.operandCount == operandCount)
            return &operation;
    }
    return nullptr;
}

std::optional<std::size_t> operandCountOf(std::string_view name) {
    for (const Operation& operation : operations) {
        if (operation.name == name)
            return operation.operandCount;
    }
    return std::nullopt;
}

std::optional<Number> builtInConstant(std::string_view name) {
    if (name == "true" || name == "false")
        return Number::integer(name == "true" ? 1 : 0);
    if (name == "pi")
        return Number::real(std::numbers::pi);
    if (name == "inf")
        return Number::real(std::numeric_limits<double>::infinity());
    if (name == "nan")
        return Number::real(std::numeric_limits<double>::quiet_NaN());
    return std::nullopt;
}

} // namespace kp

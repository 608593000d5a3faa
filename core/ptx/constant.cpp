#include "core/ptx/constant.h"

#include "core/base/text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

namespace kp::ptx {
namespace {

using Kind = Operand::Kind;

constexpr std::uint64_t threadsInWarp = 32;

Constant truth(bool value) {
    return {.bits = value ? 1U : 0U};
}

Constant ofReal(double value) {
    return {.kind = Kind::Double, .bits = std::bit_cast<std::uint64_t>(value)};
}

template <typename Value, typename Form>
std::optional<Value> parseWhole(std::string_view digits, Form form) {
    Value value{};
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, form);
    return error == std::errc{} && end == digits.data() + digits.size() ? std::optional(value) : std::nullopt;
}

std::optional<Constant> parseFloatBits(std::string_view digits, Kind kind) {
    const auto bits = parseWhole<std::uint64_t>(digits, 16);
    if (!bits || digits.size() != (kind == Kind::Single ? 8U : 16U))
        return std::nullopt;
    return Constant{.kind = kind, .bits = *bits};
}

std::optional<Constant> parseInteger(std::string_view digits, int base) {
    const bool hasSuffix = digits.ends_with('U') || digits.ends_with('u');
    const auto bits = parseWhole<std::uint64_t>(digits.substr(0, digits.size() - (hasSuffix ? 1 : 0)), base);
    if (!bits)
        return std::nullopt;
    return Constant{.bits = *bits, .isUnsigned = hasSuffix || *bits > INT64_MAX};
}

std::optional<Constant> parseLiteral(std::string_view text) {
    switch (text.size() > 2 && text[0] == '0' ? text[1] | 0x20 : 0) {
    case 'f':
        return parseFloatBits(text.substr(2), Kind::Single);
    case 'd':
        return parseFloatBits(text.substr(2), Kind::Double);
    case 'x':
        return parseInteger(text.substr(2), 16);
    case 'b':
        return parseInteger(text.substr(2), 2);
    default:
        break;
    }
    if (text.find_first_of(".eE") == std::string_view::npos)
        return parseInteger(text, text.starts_with('0') ? 8 : 10);
    const auto value = parseWhole<double>(text, std::chars_format::general);
    return value ? std::optional(ofReal(*value)) : std::nullopt;
}

/// 0 for what is no binary operator.
int precedenceOf(std::string_view sign) {
    static constexpr std::array<std::pair<std::string_view, int>, 18> precedences{{{"||", 1},
                                                                                   {"&&", 2},
                                                                                   {"|", 3},
                                                                                   {"^", 4},
                                                                                   {"&", 5},
                                                                                   {"==", 6},
                                                                                   {"!=", 6},
                                                                                   {"<", 7},
                                                                                   {">", 7},
                                                                                   {"<=", 7},
                                                                                   {">=", 7},
                                                                                   {"<<", 8},
                                                                                   {">>", 8},
                                                                                   {"+", 9},
                                                                                   {"-", 9},
                                                                                   {"*", 10},
                                                                                   {"/", 10},
                                                                                   {"%", 10}}};
    if (sign == "," || sign == ";" || sign == "]")
        return 0; // Nearly every constant ends so.
    for (const auto& [candidate, precedence] : precedences) {
        if (candidate == sign)
            return precedence;
    }
    return 0;
}

template <typename Value>
std::optional<Constant> compare(std::string_view sign, Value left, Value right) {
    if (sign == "==" || sign == "!=")
        return truth((left == right) == (sign == "=="));
    if (sign == "<" || sign == ">")
        return truth(sign == "<" ? left < right : left > right);
    if (sign == "<=" || sign == ">=")
        return truth(sign == "<=" ? left <= right : left >= right);
    return std::nullopt;
}

class Evaluator {
public:
    explicit Evaluator(Reader& reader) : m_reader(reader) {}

    Constant conditional() {
        const Constant condition = binary(1);
        if (!m_reader.accept("?"))
            return condition;
        const Reader::Nesting nesting(m_reader);
        const Constant first = conditional();
        m_reader.expect(":");
        const Constant second = conditional();
        Constant chosen = integerOf(condition) != 0 ? first : second;
        chosen.isUnsigned = first.isUnsigned || second.isUnsigned;
        return chosen;
    }

    std::uint64_t integerOf(const Constant& value) const {
        if (!value.isInteger())
            throw m_reader.problem("An integer is needed here, not a floating-point number.");
        return value.bits;
    }

private:
    Constant binary(int leastPrecedence) {
        Constant left = unary();
        for (int precedence = 0; (precedence = precedenceOf(m_reader.peek())) >= leastPrecedence;) {
            const std::string_view sign = m_reader.take();
            const Constant right = binary(precedence + 1);
            left = left.isInteger() && right.isInteger() ? applyToIntegers(sign, left, right)
                                                         : applyToReals(sign, left.real(), right.real());
        }
        return left;
    }

    Constant unary() {
        if (isNumber(m_reader.peek()))
            return takeLiteral(m_reader);
        if (isNamedConstant(m_reader.peek())) {
            m_reader.take();
            return {.bits = threadsInWarp};
        }
        const Reader::Nesting nesting(m_reader);
        if (m_reader.accept("+"))
            return unary();
        if (m_reader.accept("-"))
            return negated(unary());
        if (m_reader.accept("!"))
            return truth(integerOf(unary()) == 0);
        if (m_reader.accept("~"))
            return {.bits = ~integerOf(unary()), .isUnsigned = true};
        if (!m_reader.accept("("))
            throw m_reader.unexpected("a value");
        if (m_reader.peek() == ".s64" || m_reader.peek() == ".u64") {
            const bool isUnsigned = m_reader.take() == ".u64";
            m_reader.expect(")");
            return {.bits = integerOf(unary()), .isUnsigned = isUnsigned};
        }
        const Constant inner = conditional();
        m_reader.expect(")");
        return inner;
    }

    static Constant negated(Constant value) {
        if (value.isInteger())
            value.bits = 0 - value.bits;
        else
            value.bits ^= 1ULL << (value.kind == Kind::Single ? 31U : 63U);
        return value;
    }

    Constant applyToReals(std::string_view sign, double left, double right) const {
        if (const auto result = compare(sign, left, right))
            return *result;
        if (sign == "+" || sign == "-")
            return ofReal(sign == "+" ? left + right : left - right);
        if (sign == "*" || sign == "/")
            return ofReal(sign == "*" ? left * right : left / right);
        throw m_reader.problem(fmt::format("{} takes integers.", quote(sign)));
    }

    Constant applyToIntegers(std::string_view sign, const Constant& left, const Constant& right) const {
        const bool isUnsigned = left.isUnsigned || right.isUnsigned;
        const std::uint64_t a = left.bits;
        const std::uint64_t b = right.bits;
        if (sign == "<<" || sign == ">>")
            return {.bits = shifted(sign == "<<", left, b), .isUnsigned = left.isUnsigned};
        if (sign == "&&" || sign == "||")
            return truth(sign == "&&" ? a != 0 && b != 0 : a != 0 || b != 0);
        if (const auto result = isUnsigned ? compare(sign, a, b) : compare<std::int64_t>(sign, a, b))
            return *result;
        if ((sign == "/" || sign == "%") && b == 0)
            throw m_reader.problem("A constant is divided by zero.");
        switch (sign.front()) {
        case '+':
            return {.bits = a + b, .isUnsigned = isUnsigned};
        case '-':
            return {.bits = a - b, .isUnsigned = isUnsigned};
        case '*':
            return {.bits = a * b, .isUnsigned = isUnsigned};
        case '/':
            return {.bits = isUnsigned ? a / b : signedQuotient(a, b), .isUnsigned = isUnsigned};
        case '%': // Unlike C's, PTX's remainder is always of unsigned numbers.
            return {.bits = a % b, .isUnsigned = true};
        case '&':
            return {.bits = a & b, .isUnsigned = true};
        case '|':
            return {.bits = a | b, .isUnsigned = true};
        default:
            return {.bits = a ^ b, .isUnsigned = true};
        }
    }

    static std::uint64_t shifted(bool isLeft, const Constant& value, std::uint64_t count) {
        if (!isLeft && !value.isUnsigned)
            return static_cast<std::int64_t>(value.bits) >> std::min<std::uint64_t>(count, 63);
        if (count >= 64)
            return 0;
        return isLeft ? value.bits << count : value.bits >> count;
    }

    /// The host traps on the least integer over -1.
    static std::uint64_t signedQuotient(std::uint64_t a, std::uint64_t b) {
        return b == UINT64_MAX ? 0 - a : static_cast<std::int64_t>(a) / static_cast<std::int64_t>(b);
    }

    Reader& m_reader;
};

} // namespace

double Constant::real() const {
    if (kind == Kind::Single)
        return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    if (kind == Kind::Double)
        return std::bit_cast<double>(bits);
    return isUnsigned ? static_cast<double>(bits) : static_cast<double>(static_cast<std::int64_t>(bits));
}

bool isNamedConstant(std::string_view token) {
    return token == "WARP_SZ";
}

Constant takeLiteral(Reader& reader) {
    const auto value = isNumber(reader.peek()) ? parseLiteral(reader.peek()) : std::nullopt;
    if (!value)
        throw reader.unexpected("a number of at most 64 bits");
    reader.take();
    return *value;
}

Constant takeConstant(Reader& reader) {
    return Evaluator(reader).conditional();
}

std::uint64_t takeInteger(Reader& reader) {
    Evaluator evaluator(reader);
    return evaluator.integerOf(evaluator.conditional());
}

std::uint32_t takeCount(Reader& reader, std::string_view what, std::uint32_t most) {
    const auto value = isNumber(reader.peek()) ? parseLiteral(reader.peek()) : std::nullopt;
    if (!value || !value->isInteger())
        throw reader.unexpected(what);
    if (value->bits > most)
        throw reader.unexpected(fmt::format("{} of at most {}", what, groupDigits(most)));
    reader.take();
    return static_cast<std::uint32_t>(value->bits);
}

std::uint64_t takeOffset(Reader& reader) {
    return reader.peek() == "+" || reader.peek() == "-" ? takeInteger(reader) : 0;
}

} // namespace kp::ptx

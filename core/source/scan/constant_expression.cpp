#include "core/source/scan/constant_expression.h"

#include "core/base/limits.h"
#include "core/base/text.h"

#include <array>
#include <charconv>

namespace kp::scan {
namespace {

using Value = std::optional<Constant>;
using Integer = std::int64_t;

Value parseNumber(std::string_view spelled) {
    std::string text = toLower(replaceAll(spelled, "'", ""));
    const bool isHex = text.starts_with("0x");
    if (text.find_first_of(isHex ? ".p" : ".e") != std::string::npos) {
        double real = 0;
        const auto read = std::from_chars(text.data(), text.data() + text.size(), real);
        const std::string_view suffix = read.ptr;
        return !isHex && read.ec == std::errc() && isAmong(suffix, {"", "f", "l"}) ? Value(real) : std::nullopt;
    }
    text.erase(text.find_last_not_of("ul") + 1);
    const bool isBinary = text.starts_with("0b");
    const int base = isHex ? 16 : (isBinary ? 2 : (text.starts_with('0') ? 8 : 10));
    std::uint64_t integer = 0;
    const auto read =
        std::from_chars(text.data() + (isHex || isBinary ? 2 : 0), text.data() + text.size(), integer, base);
    return read.ec == std::errc() && *read.ptr == '\0' ? Value(static_cast<Integer>(integer)) : std::nullopt;
}

int precedenceOf(std::string_view sign) {
    constexpr std::array<std::array<std::string_view, 4>, 10> levels{{{"||"},
                                                                      {"&&"},
                                                                      {"|"},
                                                                      {"^"},
                                                                      {"&"},
                                                                      {"==", "!="},
                                                                      {"<", ">", "<=", ">="},
                                                                      {"<<", ">>"},
                                                                      {"+", "-"},
                                                                      {"*", "/", "%"}}};
    for (std::size_t level = 0; level < levels.size() && !sign.empty(); ++level) {
        if (std::find(levels[level].begin(), levels[level].end(), sign) != levels[level].end())
            return static_cast<int>(level) + 1;
    }
    return 0;
}

template <typename Operand>
Value compare(std::string_view sign, Operand left, Operand right) {
    if (sign == "||" || sign == "&&")
        return Integer{sign == "||" ? left != 0 || right != 0 : left != 0 && right != 0};
    if (!isAmong(sign, {"==", "!=", "<", ">", "<=", ">="}))
        return std::nullopt;
    if (left == right)
        return Integer{sign.ends_with('=') && sign != "!="};
    return Integer{sign == "!=" || sign.starts_with(left < right ? '<' : '>')};
}

Value combineReals(std::string_view sign, double left, double right) {
    if (sign == "+" || sign == "-")
        return sign == "+" ? left + right : left - right;
    if (sign == "*" || sign == "/")
        return sign == "*" ? left * right : left / right;
    return compare(sign, left, right);
}

Value combineIntegers(std::string_view sign, Integer left, Integer right) {
    Integer result = 0;
    if (sign == "+")
        return __builtin_add_overflow(left, right, &result) ? Value() : result;
    if (sign == "-")
        return __builtin_sub_overflow(left, right, &result) ? Value() : result;
    if (sign == "*")
        return __builtin_mul_overflow(left, right, &result) ? Value() : result;
    if (sign == "/" || sign == "%")
        return right == 0 || left == INT64_MIN ? Value() : (sign == "/" ? left / right : left % right);
    if (sign == "<<" || sign == ">>")
        return right < 0 || right > 63 ? Value() : (sign == "<<" ? left << right : left >> right);
    if (sign == "&" || sign == "|")
        return sign == "&" ? left & right : left | right;
    return sign == "^" ? left ^ right : compare(sign, left, right);
}

Value combine(std::string_view sign, const Constant& left, const Constant& right) {
    if (std::holds_alternative<Integer>(left) && std::holds_alternative<Integer>(right))
        return combineIntegers(sign, std::get<Integer>(left), std::get<Integer>(right));
    return combineReals(sign, toReal(left), toReal(right));
}

/// An operand without a value, such as 1 / 0, spoils only the branches that use it.
class Parser {
public:
    Parser(Lexemes lexemes, const NameReader& readName) : m_lexemes(lexemes), m_readName(readName) {}

    Value whole() {
        const Value value = conditional();
        return !m_isBroken && m_at == m_lexemes.size() ? value : std::nullopt;
    }

private:
    std::string_view peek(std::size_t ahead = 0) const {
        return m_at + ahead < m_lexemes.size() && !m_isBroken ? m_lexemes[m_at + ahead].text : "";
    }

    Value fail() {
        m_isBroken = true;
        return std::nullopt;
    }

    void expect(std::string_view text) {
        m_isBroken = peek() != text;
        ++m_at;
    }

    template <typename Part>
    Value nested(Part part) {
        const Value value = ++m_depth > limits::scannedNesting ? fail() : (this->*part)();
        --m_depth;
        return value;
    }

    Value conditional() {
        const Value condition = binary(1);
        if (peek() != "?")
            return condition;
        ++m_at;
        const Value ifTrue = nested(&Parser::conditional);
        expect(":");
        const Value ifFalse = nested(&Parser::conditional);
        return condition ? (toReal(*condition) != 0 ? ifTrue : ifFalse) : std::nullopt;
    }

    Value binary(int lowest) {
        Value left = nested(&Parser::unary);
        for (;;) {
            const bool isShift = peek() == ">" && peek(1) == ">";
            const std::string_view sign = isShift ? ">>" : peek();
            const int precedence = precedenceOf(sign);
            if (precedence < lowest)
                return left;
            m_at += isShift ? 2 : 1;
            const Value right = binary(precedence + 1);
            if (left && sign == (toReal(*left) != 0 ? "||" : "&&"))
                left = Integer{sign == "||"};
            else
                left = left && right ? combine(sign, *left, *right) : std::nullopt;
        }
    }

    Value unary() {
        const std::string_view text = peek();
        if (text.empty())
            return fail();
        if (isAmong(text, {"+", "-", "!", "~"})) {
            ++m_at;
            const Value operand = nested(&Parser::unary);
            const Integer other = text == "~" ? -1 : 0;
            return operand ? combine(text == "!" ? "==" : (text == "~" ? "^" : text), other, *operand) : std::nullopt;
        }
        return primary();
    }

    Value primary() {
        const Lexeme& lexeme = m_lexemes[m_at];
        if (lexeme.isName() && lexeme.text != "true" && lexeme.text != "false")
            return m_readName(m_at);
        ++m_at;
        if (lexeme.isName())
            return Integer{lexeme.text == "true"};
        if (lexeme.kind == LexemeKind::Number)
            return parseNumber(lexeme.text);
        if (lexeme.text.size() == 3 && lexeme.text.starts_with('\''))
            return Integer{lexeme.text[1]};
        if (lexeme.text != "(")
            return fail();
        const Value value = conditional();
        expect(")");
        return value;
    }

    Lexemes m_lexemes;
    const NameReader& m_readName;
    std::size_t m_at = 0;
    int m_depth = 0;
    bool m_isBroken = false;
};

} // namespace

double toReal(const Constant& number) {
    return std::visit([](auto value) { return static_cast<double>(value); }, number);
}

Value evaluate(Lexemes expression, const NameReader& readName) {
    return Parser(expression, readName).whole();
}

} // namespace kp::scan

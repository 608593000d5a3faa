#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/expr/expression.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

#include <random>

namespace kp::test {
namespace {

std::string evaluated(std::string_view text) {
    const auto lookup = [](const std::string& name) -> std::optional<Number> {
        if (name == "n" || name == "grid.size[1]" || name == "Mode::Fast")
            return Number::integer(1000);
        return std::nullopt;
    };
    return Expression(text).evaluate(lookup).toString();
}

/// An expression with only the parentheses that C needs, and the value that C++ gave it.
struct RandomTerm {
    std::string text;
    std::int64_t value = 0;
    int precedence = 100;

    std::string asOperand(int lowest) const { return precedence >= lowest ? text : '(' + text + ')'; }
};

struct CppOperator {
    const char* sign;
    int precedence;
    std::int64_t (*apply)(std::int64_t, std::int64_t);
};

template <typename Function>
std::int64_t applyInCpp(std::int64_t left, std::int64_t right) {
    return Function{}(left, right);
}

constexpr auto cppOperators = std::to_array<CppOperator>({
    {"||", 1, applyInCpp<std::logical_or<>>},
    {"&&", 2, applyInCpp<std::logical_and<>>},
    {"|", 3, applyInCpp<std::bit_or<>>},
    {"&", 4, applyInCpp<std::bit_and<>>},
    {"==", 5, applyInCpp<std::equal_to<>>},
    {"!=", 5, applyInCpp<std::not_equal_to<>>},
    {"<", 6, applyInCpp<std::less<>>},
    {">=", 6, applyInCpp<std::greater_equal<>>},
    {">>", 7, [](std::int64_t left, std::int64_t right) { return left >> right; }},
    {"+", 8, applyInCpp<std::plus<>>},
    {"-", 8, applyInCpp<std::minus<>>},
    {"*", 9, applyInCpp<std::multiplies<>>},
    {"/", 9, applyInCpp<std::divides<>>},
    {"%", 9, applyInCpp<std::modulus<>>},
});

/// Four levels have at most 16 digits, whose product fits in 64 bits.
RandomTerm randomTerm(std::mt19937& random, int levels) {
    if (levels == 0) {
        const auto digit = static_cast<std::int64_t>(random() % 10);
        return {std::to_string(digit), digit};
    }
    RandomTerm left = randomTerm(random, levels - 1);
    const RandomTerm right = randomTerm(random, levels - 1);
    const auto choice = random() % (cppOperators.size() + 3);
    if (choice == cppOperators.size())
        return {"- " + left.asOperand(10), -left.value, 10};
    if (choice == cppOperators.size() + 1)
        return {"!" + left.asOperand(10), left.value == 0 ? 1 : 0, 10};
    if (choice == cppOperators.size() + 2)
        return {left.asOperand(1) + " ? 7 : " + right.text, left.value != 0 ? 7 : right.value, 0};
    const CppOperator& operation = cppOperators.at(choice);
    if ((contains("/%", operation.sign) && right.value == 0) ||
        (operation.precedence == 7 && (right.value < 0 || right.value > 62)))
        return left;
    return {fmt::format("{} {} {}", left.asOperand(operation.precedence), operation.sign,
                        right.asOperand(operation.precedence + 1)),
            operation.apply(left.value, right.value), operation.precedence};
}

} // namespace

class ExpressionTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void evaluates() {
        const auto cases = std::to_array<std::pair<const char*, const char*>>({
            {"cdiv(n, 256)", "4"},
            {"cdiv(-7, 2)", "-3"},
            {"1 << 3 + 1", "16"},
            {"(1 << 64) - 1", "18446744073709551615"},
            {"2**3**2", "512"},
            {"-2**2", "-4"},
            {"2**-1", "0.5"},
            {"7 / 2 + 7 / 2.0", "6.5"},
            {"0x1e+2", "32"},
            {"0b101 + 010 + 1'000ull + 1_0", "1023"},
            {"0x1p-2 + .5f + 1e+2", "100.75"},
            {"1e6 % 7", "1"},
            {"'a' + true", "98"},
            {"max(n, 2.5) + min(-1, abs(-3)) + xor(6, 3) + ~0", "1003"},
            {"ceil(log2(n)) + round(sqrt(2))", "11"},
            {"grid.size[1] - Mode::Fast", "0"},
            {"2\u00A0\u00D7 \u22123", "-6"},
            {"0 && 1 / 0 || (1 ? 1 : unknown)", "1"},
        });
        for (const auto& [text, expected] : cases)
            QCOMPARE(evaluated(text), expected);
    }

    void agreesWithCpp() {
        std::mt19937 random(1);
        for (int round = 0; round < 3000; ++round) {
            const RandomTerm term = randomTerm(random, 4);
            QVERIFY2(evaluated(term.text) == std::to_string(term.value), term.text.c_str());
        }
    }

    void namesTheMistake() {
        const auto cases = std::to_array<std::pair<const char*, const char*>>({
            {" ", "A value is needed"},
            {"n +", "ends where"},
            {"(n", "')'"},
            {"n n", "Expected an operator"},
            {"2^20", "ambiguous"},
            {"1,5", "decimal point"},
            {"12abc", "'12abc' is not a number"},
            {"m", "'m' is not a variable"},
            {"cube(2)", "no function 'cube'"},
            {"cdiv(1)", "takes 2 values"},
            {"1 / 0", "Division by zero"},
            {"1.5 << 1", "not a whole number"},
            {"1 << -1", "Cannot shift"},
            {"2**127", "too large"},
            {"9**9**9", "too large"},
            {"(-2)**127 / -1", "too large"},
            {"999999999999999999999999999999999999999999", "too large"},
        });
        for (const auto& mistake : cases)
            KP_REFUSES(evaluated(mistake.first), mistake.second);
    }

    void refusesWhatIsTooLongOrTooDeep() {
        QCOMPARE(evaluated(std::string(150, '(') + "1" + std::string(150, ')')), "1");
        KP_REFUSES(evaluated(std::string(limits::expressionLength + 1, '1')), "limit of 4,096");
        for (const char* step : {"(", "-", "1+", "1**", "1?1:", "abs("})
            KP_REFUSES(evaluated(replaceAll(std::string(900, '.'), ".", step) + "1"), "limit of 200 levels");
    }

    void answersAnyTextWithAValueOrAnError() {
        constexpr std::string_view alphabet = "0019nex.'_()[],?:+-**/%<<>=!&|~ \xFF";
        std::mt19937 random(2);
        int values = 0;
        for (int round = 0; round < 20'000; ++round) {
            std::string text(1 + random() % 8, ' ');
            std::generate(text.begin(), text.end(), [&] { return alphabet[random() % alphabet.size()]; });
            try {
                values += evaluated(text).empty() ? 0 : 1;
            } catch (const Error& error) {
                QVERIFY2(error.kind() == ErrorKind::BadInput, text.c_str());
            }
        }
        QVERIFY(values > 100);
    }

    void splitsListsOutsideBrackets() {
        QVERIFY(
            (splitList(" cdiv(n, 2), {1, 2},',' ") == std::vector<std::string_view>{"cdiv(n, 2)", "{1, 2}", "','"}));
        QVERIFY(splitList(" ").empty());
        QCOMPARE(insideBrackets(" {1, {2}} ", '{').value_or("none"), "1, {2}");
        for (const char* text : {"(1) + (2)", "(1", "1", "(1]"})
            QVERIFY2(!insideBrackets(text, '('), text);
    }
};

KP_TEST(ExpressionTest)

} // namespace kp::test

#include "expression_test.moc"

#include "core/expr/expression.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/expr/literal.h"

#include <algorithm>

namespace kp {
namespace {

using Node = Expression::Node;
using NodeKind = Expression::NodeKind;

struct BinaryOperator {
    std::string_view sign;
    int precedence;
};

constexpr int unaryPrecedence = 10;

// A sign stands before any shorter one that it starts with.
constexpr auto binaryOperators = std::to_array<BinaryOperator>({{"**", 11},
                                                                {"||", 1},
                                                                {"&&", 2},
                                                                {"==", 5},
                                                                {"!=", 5},
                                                                {"<=", 6},
                                                                {">=", 6},
                                                                {"<<", 7},
                                                                {">>", 7},
                                                                {"|", 3},
                                                                {"&", 4},
                                                                {"<", 6},
                                                                {">", 6},
                                                                {"+", 8},
                                                                {"-", 8},
                                                                {"*", 9},
                                                                {"/", 9},
                                                                {"%", 9}});

Error tooDeep() {
    return badInput("The expression nests deeper than the limit of {} levels.", limits::expressionDepth);
}

class Parser {
public:
    Parser(std::string_view text, Expression::Dialect dialect)
        : m_rest(trim(text)), m_isFormula(dialect == Expression::Dialect::Formula) {}

    Node parseWhole() {
        if (m_rest.empty())
            throw badInput("A value is needed.");
        Node root = parseChoice(0);
        if (!m_rest.empty())
            throw unexpected("an operator");
        return root;
    }

private:
    static Node branch(NodeKind kind, std::vector<Node> operands, const Operation* operation = nullptr) {
        Node node{.kind = kind, .operation = operation, .operands = std::move(operands)};
        for (const Node& operand : node.operands)
            node.depth = std::max(node.depth, operand.depth + 1);
        if (node.depth > limits::expressionDepth)
            throw tooDeep();
        return node;
    }

    template <typename... Nodes>
    static std::vector<Node> listOf(Nodes... nodes) {
        std::vector<Node> list;
        (list.push_back(std::move(nodes)), ...);
        return list;
    }

    Error unexpected(std::string_view wanted) const {
        if (m_rest.empty())
            return badInput("The expression ends where {} should follow.", wanted);
        if (m_rest.starts_with('^')) // In C it is XOR, so 2^20 would silently be 22.
            return badInput("'^' is ambiguous. Write 2**20 or 1<<20 for a power, and xor(a, b) for XOR.");
        if (m_rest.starts_with(',') && m_rest.size() > 1 && isDigit(m_rest[1]))
            return badInput("One value is needed here. Write numbers with a decimal point and no commas.");
        return badInput("Expected {} at {}.", wanted, quote(m_rest));
    }

    bool accept(std::string_view sign) {
        if (!m_rest.starts_with(sign))
            return false;
        m_rest = trim(m_rest.substr(sign.size()));
        return true;
    }

    void expect(std::string_view sign) {
        if (!accept(sign))
            throw unexpected(quote(sign));
    }

    Node parseChoice(int nesting) {
        Node condition = parseBinary(1, nesting);
        if (!accept("?"))
            return condition;
        Node whenTrue = parseChoice(nesting + 1);
        expect(":");
        return branch(NodeKind::Choice, listOf(std::move(condition), std::move(whenTrue), parseChoice(nesting + 1)));
    }

    Node parseBinary(int lowestPrecedence, int nesting) {
        if (nesting > limits::expressionDepth)
            throw tooDeep();
        Node left = parseUnary(nesting);
        for (;;) {
            const auto* next = std::find_if(binaryOperators.begin(), binaryOperators.end(),
                                            [&](const BinaryOperator& each) { return m_rest.starts_with(each.sign); });
            if (next == binaryOperators.end() || next->precedence < lowestPrecedence)
                return left;
            accept(next->sign);
            const bool groupsFromRight = next->sign == "**";
            auto operands =
                listOf(std::move(left), parseBinary(next->precedence + (groupsFromRight ? 0 : 1), nesting + 1));
            if (next->sign == "&&" || next->sign == "||")
                left = branch(next->sign == "&&" ? NodeKind::And : NodeKind::Or, std::move(operands));
            else
                left = branch(NodeKind::Call, std::move(operands), findOperation(next->sign, 2));
        }
    }

    Node parseUnary(int nesting) {
        for (const std::string_view sign : {"-", "+", "!", "~"}) {
            if (accept(sign))
                return branch(NodeKind::Call, listOf(parseBinary(unaryPrecedence, nesting + 1)),
                              findOperation(sign, 1));
        }
        if (accept("(")) {
            Node inner = parseChoice(nesting + 1);
            expect(")");
            return inner;
        }
        if (m_rest.size() >= 3 && m_rest[0] == '\'' && m_rest[2] == '\'') {
            const auto code = static_cast<unsigned char>(m_rest[1]);
            accept(m_rest.substr(0, 3));
            return {.literal = Number::integer(code)};
        }
        if (!m_rest.empty() && (isDigit(m_rest[0]) || m_rest[0] == '.')) {
            const Number value = takeNumberLiteral(m_rest);
            m_rest = trim(m_rest);
            return {.literal = value};
        }
        std::string name = takeName();
        if (m_isFormula && accept("["))
            return parseElement(std::move(name), nesting);
        if (m_isFormula && (name == "sum" || name == "maxof" || name == "minof") && accept("("))
            return parseFold(name, nesting);
        return accept("(") ? parseCall(name, nesting) : Node{.kind = NodeKind::Name, .name = std::move(name)};
    }

    /// A name may be a path into an argument (`grid.size[1]`) or be qualified (`Mode::Fast`).
    std::string takeName() {
        if (m_rest.empty() || !isIdentifierCharacter(m_rest[0]))
            throw unexpected("a number or a name");
        std::size_t end = 0;
        const auto isInSubscript = [&] {
            return std::ranges::count(m_rest.substr(0, end), '[') > std::ranges::count(m_rest.substr(0, end), ']');
        };
        while (end < m_rest.size()) {
            if (m_rest.substr(end).starts_with("::"))
                end += 2;
            else if (isIdentifierCharacter(m_rest[end]) || contains(m_isFormula ? "." : ".[]", m_rest.substr(end, 1)) ||
                     isInSubscript())
                ++end;
            else
                break;
        }
        std::string name(m_rest.substr(0, end));
        m_nameStart = m_rest.data();
        accept(name);
        return name;
    }

    std::vector<Node> parseList(std::string_view closing, int nesting) {
        std::vector<Node> operands;
        do {
            operands.push_back(parseChoice(nesting + 1));
        } while (accept(","));
        expect(closing);
        return operands;
    }

    Node parseElement(std::string name, int nesting) {
        std::vector<Node> indices = parseList("]", nesting);
        while (accept("[")) {
            std::vector<Node> more = parseList("]", nesting);
            std::move(more.begin(), more.end(), std::back_inserter(indices));
        }
        Node element = branch(NodeKind::Element, std::move(indices));
        element.name = std::move(name);
        if (accept(".")) {
            m_isFormula = false; // A field's own subscript is part of its name.
            element.field = takeName();
            m_isFormula = true;
            // The name has run on into the brackets that enclose this element.
            while (std::ranges::count(element.field, ']') > std::ranges::count(element.field, '[')) {
                const auto kept = element.field.rfind(']');
                m_rest = std::string_view(m_nameStart + kept, m_rest.data() + m_rest.size());
                element.field.resize(kept);
            }
        }
        return element;
    }

    /// `sum(x)` has the buffer's name and no operands; `sum(k, n, body)` has k's name, and the other two.
    Node parseFold(const std::string& function, int nesting) {
        std::vector<Node> operands = parseList(")", nesting);
        if ((operands.size() != 1 && operands.size() != 3) || operands.front().kind != NodeKind::Name)
            throw badInput("Write {0}(x) for all of a buffer, or {0}(k, n, x[k]) for k from 0 to n - 1.", function);
        std::string name = std::move(operands.front().name);
        operands.erase(operands.begin());
        Node fold = branch(NodeKind::Fold, std::move(operands));
        fold.name = std::move(name);
        fold.field = function;
        return fold;
    }

    Node parseCall(const std::string& name, int nesting) {
        const auto wanted = operandCountOf(name);
        if (!wanted)
            throw badInput("There is no function {}.", quote(name));
        std::vector<Node> operands = parseList(")", nesting);
        if (operands.size() != *wanted)
            throw badInput("{} takes {}, not {}.", name, counted(*wanted, "value"), operands.size());
        return branch(NodeKind::Call, std::move(operands), findOperation(name, *wanted));
    }

    std::string_view m_rest;
    bool m_isFormula;
    const char* m_nameStart = nullptr; ///< Of the last name taken.
};

Number valueOf(const Node& node, const NameLookup& lookup) {
    const auto isTrue = [&](std::size_t operand) { return valueOf(node.operands[operand], lookup).toDouble() != 0; };
    switch (node.kind) {
    case NodeKind::Literal:
        return node.literal;
    case NodeKind::Name:
        if (const auto value = lookup(node.name))
            return *value;
        if (const auto value = builtInConstant(node.name))
            return *value;
        throw badInput("{} is not a variable, a scalar argument or a numeric define.", quote(node.name));
    case NodeKind::And:
        return Number::integer(isTrue(0) && isTrue(1) ? 1 : 0);
    case NodeKind::Or:
        return Number::integer(isTrue(0) || isTrue(1) ? 1 : 0);
    case NodeKind::Choice:
        return valueOf(node.operands[isTrue(0) ? 1 : 2], lookup);
    case NodeKind::Element:
    case NodeKind::Fold:
        throw badInput("A buffer's elements cannot be used here.");
    case NodeKind::Call:
        break;
    }
    std::array<Number, 2> values;
    for (std::size_t index = 0; index < node.operands.size(); ++index)
        values.at(index) = valueOf(node.operands[index], lookup);
    return node.operation->apply(std::span(values).first(node.operands.size()));
}

/// Calls `visit(index, depth)` for each character outside a literal, with the brackets open after it.
template <typename Visit>
void walkBrackets(std::string_view text, Visit visit) {
    int depth = 0;
    for (std::size_t index = 0; index < text.size(); ++index) {
        if (text[index] == '\'' && index + 2 < text.size() && text[index + 2] == '\'') {
            index += 2;
            continue;
        }
        if (const auto closing = text[index] == '"' ? text.find('"', index + 1) : std::string_view::npos;
            closing != std::string_view::npos) {
            index = closing;
            continue;
        }
        const std::string_view character = text.substr(index, 1);
        depth += static_cast<int>(contains("([{", character)) - static_cast<int>(contains(")]}", character));
        visit(index, depth);
    }
}

std::vector<std::string_view> splitAtCommas(std::string_view text, bool pairsAngles) {
    std::vector<std::string_view> parts;
    std::size_t start = 0;
    int angles = 0;
    walkBrackets(text, [&](std::size_t index, int depth) {
        const bool isShift = text.substr(index).starts_with("<<") || text.substr(0, index).ends_with('<');
        if (pairsAngles && depth == 0)
            angles +=
                static_cast<int>(text[index] == '<' && !isShift) - static_cast<int>(text[index] == '>' && angles > 0);
        if (depth == 0 && angles == 0 && text[index] == ',') {
            parts.push_back(trim(text.substr(start, index - start)));
            start = index + 1;
        }
    });
    parts.push_back(trim(text.substr(start)));
    return parts;
}

} // namespace

Expression::Expression(std::string_view text, Dialect dialect) {
    if (text.size() > limits::expressionLength)
        throw badInput("The expression is longer than the limit of {}.",
                       counted(limits::expressionLength, "character"));
    // Text pasted from slides brings no-break spaces and typographic signs.
    const std::string plain = replaceAll(replaceAll(replaceAll(text, "\u00A0", " "), "\u2212", "-"), "\u00D7", "*");
    m_root = Parser(plain, dialect).parseWhole();
}

Number Expression::evaluate(const Node& node, const NameLookup& lookup) {
    return valueOf(node, lookup);
}

Number Expression::evaluate(const NameLookup& lookup) const {
    return valueOf(m_root, lookup);
}

std::vector<std::string_view> splitList(std::string_view text) {
    std::vector<std::string_view> parts = splitAtCommas(text, false);
    if (parts.back().empty())
        parts.pop_back();
    return parts;
}

std::vector<std::string_view> splitParameters(std::string_view list) {
    return isAmong(trim(list), {"", "void"}) ? std::vector<std::string_view>() : splitAtCommas(list, true);
}

std::optional<std::string_view> insideBrackets(std::string_view text, char opening) {
    text = trim(text);
    if (!text.starts_with(opening))
        return std::nullopt;
    std::size_t closing = 0;
    walkBrackets(text, [&](std::size_t index, int depth) {
        if (depth == 0 && closing == 0)
            closing = index;
    });
    const bool isPair = contains("() [] {}", std::string{opening, text.back()});
    if (closing == 0 || closing != text.size() - 1 || !isPair)
        return std::nullopt;
    return text.substr(1, closing - 1);
}

} // namespace kp

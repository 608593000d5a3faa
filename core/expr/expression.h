#pragma once

#include "core/expr/operations.h"

#include <functional>
#include <string>
#include <vector>

namespace kp {

/// Gives the value of a name, or nothing when it does not know the name.
using NameLookup = std::function<std::optional<Number>(const std::string& name)>;

/// A size or a formula in C's notation, such as `cdiv(n, BLOCK)` or `1 << 20`; see docs/reference/launch.md.
/// Integers are exact, and overflow is an error. Every failure is an Error that names the cause.
class Expression {
public:
    /// A formula adds subscripts, `x[i, j].y`, and folds, `sum(k, n, x[k])`. Only Formula evaluates those.
    enum class Dialect { Size, Formula };

    explicit Expression(std::string_view text, Dialect dialect = Dialect::Size);

    Number evaluate(const NameLookup& lookup) const;

    enum class NodeKind { Literal, Name, Call, And, Or, Choice, Element, Fold };
    struct Node {
        NodeKind kind = NodeKind::Literal;
        Number literal;
        std::string name;
        const Operation* operation = nullptr;
        std::vector<Node> operands;
        int depth = 1;
        std::string field; ///< Of an Element: what follows its subscript. Of a Fold: "sum", "maxof" or "minof".
    };

    const Node& root() const { return m_root; }
    /// Of a part of an expression.
    static Number evaluate(const Node& node, const NameLookup& lookup);

private:
    Node m_root;
};

/// Splits at the commas that stand outside all brackets, and trims the parts. Blank text has no parts.
std::vector<std::string_view> splitList(std::string_view text);
/// Likewise for C++, where angle brackets pair up as in `pair<int, int>`, but not as in `1<<20`. "void" has no parts.
std::vector<std::string_view> splitParameters(std::string_view list);

/// The inside of `text` where one pair of brackets encloses all of it; otherwise nothing.
std::optional<std::string_view> insideBrackets(std::string_view text, char opening);

} // namespace kp

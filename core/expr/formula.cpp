#include "core/expr/formula.h"

#include "core/base/bytes.h"
#include "core/base/error.h"
#include "core/base/text.h"

#include <algorithm>
#include <cmath>

namespace kp {

/// Whether a term is whole or real is settled when it is made, so that evaluating needs no tagged values.
struct Formula::Term {
    enum class Kind { Literal, Index, Add, Subtract, Multiply, Divide, Call, And, Or, Choice, Element, Sum, Max, Min };

    Kind kind = Kind::Literal;
    bool isWhole = true;
    Int128 whole = 0;
    double real = 0;
    std::size_t slot = 0; ///< Of an index, and of a fold's counter.
    const Operation* operation = nullptr;
    std::vector<Term> operands;
    std::string name;
    FormulaArray array;
    std::uint64_t elements = 0;
};

namespace {

using Term = Formula::Term;
using Kind = Term::Kind;
using Node = Expression::Node;
using NodeKind = Expression::NodeKind;

constexpr std::size_t mostSlots = 16;

Term literalOf(const Number& value) {
    return {.isWhole = value.isInteger(), .whole = value.toWhole().value_or(0), .real = value.toDouble()};
}

class TermBuilder {
public:
    TermBuilder(std::span<const std::string> indexNames, const NameLookup& names, const ArrayLookup& arrays)
        : m_slots(indexNames.begin(), indexNames.end()), m_names(names), m_arrays(arrays) {}

    Term build(const Node& node) {
        if (node.kind == NodeKind::Literal)
            return literalOf(node.literal);
        if (node.kind == NodeKind::Name)
            return named(node.name);
        if (node.kind == NodeKind::Fold)
            return fold(node);
        Term term{.operation = node.operation};
        for (const Node& operand : node.operands)
            term.operands.push_back(build(operand));
        if (node.kind == NodeKind::Element)
            return element(node.name, node.field, std::move(term.operands));
        if (node.kind == NodeKind::Call)
            return call(std::move(term));
        term.kind = node.kind == NodeKind::Choice ? Kind::Choice : (node.kind == NodeKind::And ? Kind::And : Kind::Or);
        term.isWhole = term.kind != Kind::Choice || (term.operands[1].isWhole && term.operands[2].isWhole);
        return term;
    }

private:
    Term named(const std::string& name) const {
        for (std::size_t slot = m_slots.size(); slot-- > 0;) {
            if (m_slots[slot] == name)
                return {.kind = Kind::Index, .slot = slot};
        }
        std::optional<Number> value = m_names(name);
        if (!value)
            value = builtInConstant(name);
        if (!value) {
            throw badInput("{} is not an index ({}), a variable, a scalar argument or a numeric define.", quote(name),
                           join(m_slots, ", "));
        }
        return literalOf(*value);
    }

    static Term call(Term term) {
        const std::string_view sign = term.operation->name;
        const auto isWhole = [](const Term& operand) { return operand.isWhole; };
        const bool areWhole = std::all_of(term.operands.begin(), term.operands.end(), isWhole);
        const std::vector ones(term.operands.size(), areWhole ? Number::integer(1) : Number::real(1));
        term.isWhole = term.operation->apply(ones).isInteger();
        term.kind = Kind::Call;
        if (const auto at = std::string_view("+-*/").find(sign); ones.size() == 2 && at != std::string_view::npos)
            term.kind = std::array{Kind::Add, Kind::Subtract, Kind::Multiply, Kind::Divide}.at(at);
        return term;
    }

    Term element(const std::string& name, const std::string& field, std::vector<Term> indices) const {
        Term term{.kind = Kind::Element, .operands = std::move(indices), .name = name, .array = m_arrays(name, field)};
        const std::vector<std::uint64_t>& shape = term.array.shape;
        if (term.operands.size() != 1 && term.operands.size() != shape.size())
            throw badInput("{} has {}, but is given {}.", name, counted(shape.size(), "dimension"),
                           counted(term.operands.size(), "index", "indices"));
        term.isWhole = !isFloating(term.array.scalar);
        term.elements = 1;
        for (const std::uint64_t extent : shape)
            term.elements *= extent;
        return term;
    }

    Term fold(const Node& node) {
        if (m_slots.size() == mostSlots)
            throw badInput("The formula has more than the limit of {} indices.", mostSlots);
        Term term{.kind = node.field == "sum" ? Kind::Sum : (node.field == "maxof" ? Kind::Max : Kind::Min),
                  .slot = m_slots.size()};
        if (node.operands.empty()) {
            Term each = element(node.name, "", {{.kind = Kind::Index, .slot = term.slot}});
            term.operands = {literalOf(Number::integer(each.elements)), each};
        } else {
            term.operands.push_back(build(node.operands[0]));
            m_slots.push_back(node.name);
            term.operands.push_back(build(node.operands[1]));
            m_slots.pop_back();
        }
        term.isWhole = term.operands[1].isWhole;
        return term;
    }

    std::vector<std::string> m_slots;
    const NameLookup& m_names;
    const ArrayLookup& m_arrays;
};

class Evaluation {
public:
    Evaluation(std::span<const std::uint64_t> indices, const std::stop_token& stop) : m_stop(stop) {
        std::copy(indices.begin(), indices.end(), m_slots.begin());
    }

    Number value(const Term& term) { return term.isWhole ? Number::integer(whole(term)) : Number::real(real(term)); }

    double steps(const Term& term) {
        if (term.kind >= Kind::Sum) {
            const double inCount = steps(term.operands[0]);
            // A count that is itself a long fold is not worth waiting for: the total is past any limit anyway.
            const double count = inCount > 1e7 ? 1 : std::max(real(term.operands[0]), 0.0);
            m_slots[term.slot] = static_cast<std::uint64_t>(std::min(count / 2, 1e18));
            return inCount + (count > 0 ? count * steps(term.operands[1]) : 0);
        }
        double sum = 1;
        for (const Term& operand : term.operands)
            sum += steps(operand);
        return sum;
    }

private:
    Int128 whole(const Term& term) {
        if (term.kind == Kind::Index)
            return m_slots[term.slot];
        return term.kind == Kind::Literal && term.isWhole ? term.whole : computeWhole(term);
    }

    Int128 computeWhole(const Term& term) {
        if (!term.isWhole)
            return exactly(Number::real(real(term)));
        const std::vector<Term>& operands = term.operands;
        switch (term.kind) {
        case Kind::Add:
        case Kind::Subtract:
        case Kind::Multiply:
        case Kind::Divide:
            return arithmetic(term, whole(operands[0]), whole(operands[1]));
        case Kind::And:
            return isTrue(operands[0]) && isTrue(operands[1]) ? 1 : 0;
        case Kind::Or:
            return isTrue(operands[0]) || isTrue(operands[1]) ? 1 : 0;
        case Kind::Choice:
            return whole(operands[isTrue(operands[0]) ? 1 : 2]);
        case Kind::Element:
            return exactly(load(term));
        case Kind::Call:
            return exactly(call(term));
        default:
            return fold<Int128>(term, [this](const Term& body) { return whole(body); });
        }
    }

    double real(const Term& term) {
        if (term.isWhole)
            return term.kind == Kind::Index ? static_cast<double>(m_slots[term.slot])
                                            : static_cast<double>(whole(term));
        const std::vector<Term>& operands = term.operands;
        switch (term.kind) {
        case Kind::Literal:
            return term.real;
        case Kind::Add:
            return real(operands[0]) + real(operands[1]);
        case Kind::Subtract:
            return real(operands[0]) - real(operands[1]);
        case Kind::Multiply:
            return real(operands[0]) * real(operands[1]);
        case Kind::Divide:
            return real(operands[0]) / real(operands[1]);
        case Kind::Choice:
            return real(operands[isTrue(operands[0]) ? 1 : 2]);
        case Kind::Element:
            if (term.array.scalar == Scalar::F32 && term.array.data != nullptr)
                return loadRaw<float>(term.array.data + flatIndex(term) * term.array.stride);
            return load(term).toDouble();
        case Kind::Call:
            return call(term).toDouble();
        default:
            return fold<double>(term, [this](const Term& body) { return real(body); });
        }
    }

    bool isTrue(const Term& term) { return real(term) != 0; }

    static Int128 exactly(const Number& value) {
        const auto exact = value.toWhole();
        if (!exact)
            throw badInput("{} is not a whole number.", value.toString());
        return *exact;
    }

    /// Small operands cannot overflow; the operation itself deals with the rest.
    static Int128 arithmetic(const Term& term, Int128 left, Int128 right) {
        const auto isSmall = [](Int128 value) { return value > INT64_MIN && value <= INT64_MAX; };
        if (!isSmall(left) || !isSmall(right) || (term.kind == Kind::Divide && right == 0))
            return exactly(term.operation->apply(std::array{Number::integer(left), Number::integer(right)}));
        if (term.kind == Kind::Divide)
            return static_cast<std::int64_t>(left) / static_cast<std::int64_t>(right);
        return term.kind == Kind::Multiply ? left * right : (term.kind == Kind::Add ? left + right : left - right);
    }

    Number call(const Term& term) {
        std::array<Number, 2> values;
        for (std::size_t index = 0; index < term.operands.size(); ++index)
            values[index] = value(term.operands[index]);
        return term.operation->apply(std::span(values).first(term.operands.size()));
    }

    std::uint64_t flatIndex(const Term& term) {
        const std::size_t axes = term.operands.size();
        std::uint64_t flat = 0;
        for (std::size_t axis = 0; axis < axes; ++axis) {
            const std::uint64_t extent = axes == 1 ? term.elements : term.array.shape[axis];
            const Int128 index = whole(term.operands[axis]);
            if (index < 0 || index >= extent)
                throw badInput("The index {} is outside {}, which has {} there.", index, term.name, extent);
            flat = flat * extent + static_cast<std::uint64_t>(index);
        }
        return flat;
    }

    Number load(const Term& term) {
        const FormulaArray& array = term.array;
        return array.data == nullptr ? Number::integer(1)
                                     : loadScalar(array.scalar, array.data + flatIndex(term) * array.stride);
    }

    template <typename Value, typename Evaluate>
    Value fold(const Term& term, const Evaluate& evaluate) {
        constexpr std::uint64_t betweenStopChecks = 1U << 16U;
        const Int128 count = whole(term.operands[0]);
        if (count < 1 && term.kind != Kind::Sum)
            throw badInput("maxof and minof need at least one value.");
        Value result = 0;
        for (std::uint64_t counter = 0; counter < count; ++counter) {
            if (++m_rounds % betweenStopChecks == 0)
                throwIfStopped(m_stop);
            m_slots[term.slot] = counter;
            const Value next = evaluate(term.operands[1]);
            if (term.kind != Kind::Sum)
                result = counter == 0 || (term.kind == Kind::Max ? next > result : next < result) ? next : result;
            else if constexpr (std::is_same_v<Value, double>)
                result += next;
            else if (__builtin_add_overflow(result, next, &result))
                throw badInput("The sum is too large for an integer.");
        }
        return result;
    }

    std::array<std::uint64_t, mostSlots> m_slots{};
    std::uint64_t m_rounds = 0;
    const std::stop_token& m_stop;
};

} // namespace

Formula::Formula(std::string_view text, std::span<const std::string> indexNames, const NameLookup& names,
                 const ArrayLookup& arrays)
    : m_root(std::make_shared<const Term>(
          TermBuilder(indexNames, names, arrays).build(Expression(text, Expression::Dialect::Formula).root()))) {}

Number Formula::evaluate(std::span<const std::uint64_t> indices, const std::stop_token& stop) const {
    return Evaluation(indices, stop).value(*m_root);
}

double Formula::steps(std::span<const std::uint64_t> indices) const {
    return Evaluation(indices, {}).steps(*m_root);
}

} // namespace kp

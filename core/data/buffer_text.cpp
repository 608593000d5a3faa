#include "core/data/buffer_text.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/sha256.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/data/files/data_file.h"
#include "core/data/formula_fill.h"
#include "core/expr/call_text.h"

#include <algorithm>
#include <cmath>

namespace kp {
namespace {

constexpr std::string_view spellings =
    "zeros(n), ones(n), full(n, value), arange(n), rand(n), randn(n), randint(low, high, n), array([1, 2]), "
    "fromfunction(2 * i, n) or @file.npy";

using Texts = std::span<const std::string_view>;

std::optional<std::string_view> insideList(std::string_view text) {
    const auto inner = insideBrackets(text, '[');
    return inner ? inner : insideBrackets(text, '{');
}

void flattenList(std::string_view text, std::vector<std::string_view>& items, int depth) {
    if (depth > limits::expressionDepth)
        throw badInput("The list nests deeper than the limit of {} levels.", limits::expressionDepth);
    for (const std::string_view item : splitList(text)) {
        if (const auto inner = insideList(item))
            flattenList(*inner, items, depth + 1);
        else
            items.push_back(item);
    }
}

class SpecReader {
public:
    SpecReader(BufferSpec& spec, const NameLookup& lookup) : m_spec(spec), m_lookup(lookup) {}

    void read(std::string_view function, Texts operands) {
        if (function == "zeros" || function == "ones") {
            m_spec.first = Number::integer(function == "ones" ? 1 : 0);
            readShape(operands);
        } else if (function == "full") {
            requireCount(operands.size() >= 2, "full takes a size and a value: full(n, 2.5).");
            m_spec.first = representable(evaluate(operands.back()));
            readShape(operands.first(operands.size() - 1));
        } else if (function == "arange") {
            readRange(operands);
        } else if (function == "rand" || function == "randn") {
            readRandomReals(function, operands);
        } else if (function == "randint") {
            readRandomIntegers(operands);
        } else if (function == "array") {
            readArray(operands);
        } else if (function == "fromfunction") {
            readFormula(operands);
        } else {
            throw badInput("There is no generator {}. Write {}.", quote(function), spellings);
        }
    }

private:
    static void requireCount(bool isRight, std::string_view usage) {
        if (!isRight)
            throw badInput("{}", usage);
    }

    Number evaluate(std::string_view text) const { return Expression(text).evaluate(m_lookup); }

    Number representable(const Number& value) const {
        for (const Lane& lane : m_spec.element.lanes)
            requireRepresentable(lane.scalar, value);
        return value;
    }

    void addDimension(const Number& extent) {
        const auto whole = extent.toWhole();
        if (!whole || *whole < 0)
            throw badInput("A size must be a whole number from 0, but is {}.", extent.toString());
        if (m_spec.shape.size() == limits::bufferDimensions)
            throw badInput("A buffer can have no more than the limit of {} dimensions.", limits::bufferDimensions);
        if (*whole > limits::bufferBytes / std::max<std::uint64_t>(m_spec.bytes(), 1))
            throw badInput("The buffer would be larger than the limit of {}.", formatBytes(limits::bufferBytes));
        m_spec.shape.push_back(static_cast<std::uint64_t>(*whole));
    }

    void readShape(Texts operands) {
        requireCount(!operands.empty(), "A size is needed, as in zeros(n).");
        const auto tuple = operands.size() == 1 ? insideBrackets(operands.front(), '(') : std::nullopt;
        const auto extents = tuple ? splitList(*tuple) : std::vector(operands.begin(), operands.end());
        requireCount(!extents.empty(), "A size is needed, as in zeros(n).");
        for (const std::string_view extent : extents)
            addDimension(evaluate(extent));
    }

    void readRange(Texts operands) {
        requireCount(!operands.empty() && operands.size() <= 3,
                     "arange takes (stop), (start, stop) or (start, stop, step).");
        m_spec.fill = Fill::Range;
        m_spec.first = operands.size() > 1 ? representable(evaluate(operands[0])) : Number::integer(0);
        m_spec.second = operands.size() > 2 ? evaluate(operands[2]) : Number::integer(1);
        const Number stop = evaluate(operands[operands.size() > 1 ? 1 : 0]);
        if (m_spec.second.toDouble() == 0)
            throw badInput("The step of arange cannot be 0.");
        if (!m_spec.second.toWhole())
            representable(m_spec.second);
        const Number span = findOperation("-", 2)->apply(std::array{stop, m_spec.first});
        const double count = std::ceil(span.toDouble() / m_spec.second.toDouble());
        addDimension(Number::real(count < 0 ? 0 : count));
    }

    void readRandomReals(std::string_view function, Texts operands) {
        if (!m_spec.element.hasFloats()) {
            throw badInput("{} gives fractions, which {} cannot hold. Use randint(low, high, n).", function,
                           m_spec.element.name);
        }
        m_spec.fill = function == "rand" ? Fill::Uniform : Fill::Normal;
        readShape(operands);
    }

    void readRandomIntegers(Texts operands) {
        requireCount(operands.size() >= 3, "randint takes two bounds and a size: randint(0, 10, n).");
        const auto low = evaluate(operands[0]).toWhole();
        const auto high = evaluate(operands[1]).toWhole();
        if (!low || !high || *low >= *high)
            throw badInput("The bounds of randint must be whole numbers, the first below the second.");
        if (static_cast<UInt128>(*high) - static_cast<UInt128>(*low) > UInt128{1} << 64U)
            throw badInput("The bounds of randint can be at most 2**64 apart.");
        representable(Number::integer(*high - 1));
        m_spec.fill = Fill::Integers;
        m_spec.first = representable(Number::integer(*low));
        m_spec.second = Number::integer(*high);
        readShape(operands.subspan(2));
    }

    /// The shape is that of the nested brackets, less the levels that spell out one element.
    void readArray(Texts operands) {
        std::vector<std::string_view> level(operands.begin(), operands.end());
        if (const auto inner = level.size() == 1 ? insideBrackets(level.front(), '[') : std::nullopt)
            level = splitList(*inner);
        std::vector<std::uint64_t> extents{level.size()};
        for (std::string_view item : level)
            setListedValues(m_spec, item, m_lookup);
        for (auto inner = level.empty() ? std::nullopt : insideList(level.front()); inner;
             inner = level.empty() ? std::nullopt : insideList(level.front())) {
            level = splitList(*inner);
            extents.push_back(level.size());
        }
        const std::size_t lanes = m_spec.element.lanes.size();
        const std::size_t count = m_spec.values.size();
        if (count == 0 || count % lanes != 0)
            throw badInput("array has {}, but each {} takes {}.", counted(count, "value"), m_spec.element.name, lanes);
        std::uint64_t elements = 1;
        for (std::size_t axis = 0; axis < extents.size() && elements * lanes < count; ++axis) {
            addDimension(Number::integer(extents[axis]));
            elements *= extents[axis];
        }
        if (extents.size() > 1 && elements * lanes != count)
            throw badInput("The rows of the array differ in length.");
        if (elements * lanes != count || m_spec.shape.empty())
            m_spec.shape = {count / lanes};
    }

    void readFormula(Texts operands) {
        // The commas between a lambda's names have split it too.
        std::vector<std::string> names;
        std::string_view body = operands.empty() ? "" : operands.front();
        if (body.starts_with("lambda ")) {
            for (body.remove_prefix(6); !contains(body, ":") && operands.size() > 1; body = operands.front()) {
                names.emplace_back(trim(body));
                operands = operands.subspan(1);
            }
            const auto colon = body.find(':');
            requireCount(colon != std::string_view::npos, "A lambda needs a colon: lambda y, x: y + x.");
            names.emplace_back(trim(body.substr(0, colon)));
            body.remove_prefix(colon + 1);
        }
        requireCount(operands.size() >= 2, "fromfunction takes a formula and a size: fromfunction(i + j, rows, cols).");
        readShape(operands.subspan(1));
        setFormula(m_spec, body, std::move(names), m_lookup, {});
    }

    BufferSpec& m_spec;
    const NameLookup& m_lookup;
};

} // namespace

BufferSpec parseBufferSpec(std::string name, ElementType element, std::string_view text, const BufferContext& context) {
    const Sha256 mixed = sha256(asBytes(fmt::format("{} {}", context.seed, name)));
    BufferSpec spec{
        .name = std::move(name), .element = std::move(element), .seed = loadRaw<std::uint64_t>(mixed.data())};
    if (const auto file = parseDataFile(text, context.folder, context.lookup)) {
        linkDataFile(spec, *file);
        return spec;
    }
    const auto call = splitCall(text);
    if (!call)
        throw badInput("{} is not a buffer. Write {}.", quote(trim(text)), spellings);
    SpecReader(spec, context.lookup).read(call->function, call->operands);
    return spec;
}

bool describesBuffer(std::string_view text) {
    constexpr std::array functions{"zeros", "ones",    "full",  "arange",       "rand",
                                   "randn", "randint", "array", "fromfunction", "load"};
    const auto call = splitCall(text);
    return trim(text).starts_with('@') ||
           (call && std::find(functions.begin(), functions.end(), call->function) != functions.end());
}

void setListedValues(BufferSpec& spec, std::string_view list, const NameLookup& lookup) {
    std::vector<std::string_view> items;
    flattenList(list, items, 0);
    const std::vector<Lane>& lanes = spec.element.lanes;
    spec.fill = Fill::Values;
    for (std::size_t index = 0; index < items.size(); ++index) {
        const Number value = Expression(items[index]).evaluate(lookup);
        requireRepresentable(lanes[index % lanes.size()].scalar, value);
        spec.values.push_back(value);
    }
}

} // namespace kp

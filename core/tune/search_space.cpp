#include "core/tune/search_space.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/expr/expression.h"
#include <algorithm>
#include <set>

namespace kp {

namespace {

Int128 wholeIn(std::string_view text, std::string_view range) {
    const auto number = numberIn(text);
    const auto whole = number ? number->toWhole() : std::nullopt;
    if (!whole || *whole > INT64_MAX || *whole < INT64_MIN)
        throw badInput("{} is no range. Write whole numbers, as in 32..256:32 or 16..1024:*2.", quote(range));
    return *whole;
}

void addRange(std::string_view range, std::vector<std::string>& values) {
    const std::size_t dots = range.find("..");
    const std::size_t colon = std::min(range.find(':', dots), range.size());
    const std::string_view stepText = colon < range.size() ? trim(range.substr(colon + 1)) : "1";
    const bool multiplies = stepText.starts_with('*');
    const Int128 first = wholeIn(range.substr(0, dots), range);
    const Int128 last = wholeIn(range.substr(dots + 2, colon - dots - 2), range);
    const Int128 step = wholeIn(stepText.substr(multiplies ? 1 : 0), range);
    if (last < first || (multiplies ? step < 2 || first < 1 : step < 1))
        throw badInput("The range {} does not rise to its end.", quote(range));
    for (Int128 value = first; value <= last && values.size() <= limits::sweptValues;
         value = multiplies ? value * step : value + step)
        values.push_back(Number::integer(value).toString());
}

std::vector<std::string> parseValues(std::string_view list) {
    std::vector<std::string> values;
    for (const std::string_view item : splitParameters(list)) {
        const auto number = contains(item, "<<") ? numberIn(item) : std::nullopt;
        if (trim(item).empty())
            throw badInput("One of its values is empty.");
        if (contains(item, ".."))
            addRange(trim(item), values);
        else
            values.push_back(number ? number->toString() : std::string(trim(item)));
        if (values.size() > limits::sweptValues)
            throw badInput("It has more than the limit of {}.", counted(limits::sweptValues, "value"));
    }
    if (values.empty())
        throw badInput("It has no values. List some, as in 16, 32, 64.");
    std::set<std::string> seen;
    std::erase_if(values, [&](const std::string& value) { return !seen.insert(value).second; });
    return values;
}

/// The numbers that a restriction sees. Each word among the values stands for a number of its own, so that
/// `T == float` works.
class RestrictionNames {
public:
    RestrictionNames(std::span<const Sweep> sweeps, const std::vector<NamedText>& around) : m_around(around) {
        for (std::size_t index = 0; index < sweeps.size(); ++index) {
            const Sweep& sweep = sweeps[index];
            for (const std::string& value : sweep.values) {
                if (sweep.name == blockSweepName)
                    addBlock(index, value);
                else
                    add(sweep.name, index, numberFor(value));
            }
        }
    }

    std::optional<Number> lookUp(const std::string& name, const SweepPoint& choice, std::size_t depth = 0) const {
        if (const auto swept = m_swept.find(name); swept != m_swept.end())
            return swept->second.values[choice[swept->second.sweep]];
        if (const auto word = m_words.find(name); word != m_words.end())
            return word->second;
        const std::string* text = findText(m_around, name);
        if (text == nullptr || depth > limits::variableChain)
            return std::nullopt;
        return Expression(*text).evaluate([&](const std::string& other) { return lookUp(other, choice, depth + 1); });
    }

private:
    struct Swept {
        std::size_t sweep = 0;
        std::vector<Number> values;
    };

    void add(const std::string& name, std::size_t sweep, const Number& value) {
        m_swept.try_emplace(name, Swept{sweep}).first->second.values.push_back(value);
    }

    Number numberFor(const std::string& value) {
        if (const auto number = numberIn(value))
            return *number;
        return m_words.try_emplace(value, Number::integer(Int128{INT64_MIN} + m_words.size())).first->second;
    }

    void addBlock(std::size_t sweep, const std::string& value) {
        const std::string text = blockTextOf(value);
        const std::vector<std::string_view> sides = splitList(text);
        Int128 threads = 1;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const std::uint64_t side = axis < sides.size() ? parseUnsigned(sides[axis]).value_or(0) : 1;
            if (side == 0 || side > UINT32_MAX || sides.size() > 3)
                throw badInput("{} is no block. Write 256, 16x16 or 8x8x4.", quote(value));
            threads *= side;
            add(fmt::format("block.{}", "xyz"[axis]), sweep, Number::integer(side));
        }
        add(std::string(blockSweepName), sweep, Number::integer(threads));
    }

    const std::vector<NamedText>& m_around;
    std::map<std::string, Swept> m_swept;
    std::map<std::string, Number> m_words;
};

bool advance(SweepPoint& choice, std::span<const Sweep> sweeps) {
    for (std::size_t index = choice.size(); index-- > 0; choice[index] = 0) {
        if (++choice[index] < sweeps[index].values.size())
            return true;
    }
    return false;
}

} // namespace

std::vector<Sweep> parseSweeps(const TuningSetup& setup) {
    std::vector<Sweep> sweeps;
    for (const NamedText& swept : setup.sweeps) {
        if (!isIdentifier(replaceAll(swept.name, ".", "_")))
            throw badInput("{} cannot be swept: it is no name.", quote(swept.name));
        sweeps.push_back({.name = swept.name,
                          .values = concerning("The sweep of " + swept.name, [&] { return parseValues(swept.text); }),
                          .isSize = std::ranges::count(setup.sizes, swept.name) > 0});
    }
    if (sweeps.empty())
        throw badInput("There is nothing to sweep. Give a name and its values, as in TILE=8,16,32.");
    for (const std::string& size : setup.sizes) {
        if (findText(setup.sweeps, size) == nullptr)
            throw badInput("{} is called a size, but is not swept.", quote(size));
    }
    if (countCombinations(sweeps) > limits::sweepCombinations)
        throw badInput("The sweeps have more than the limit of {}.", counted(limits::sweepCombinations, "combination"));
    return sweeps;
}

Config configOf(std::span<const Sweep> sweeps, const SweepPoint& choice) {
    Config config;
    config.reserve(sweeps.size());
    for (std::size_t index = 0; index < sweeps.size(); ++index)
        config.push_back({sweeps[index].name, sweeps[index].values.at(choice.at(index))});
    return config;
}

std::string describeConfig(const Config& config) {
    std::string text;
    for (const NamedText& item : config)
        text += fmt::format("{}{}={}", text.empty() ? "" : " ", item.name, item.text);
    return text;
}

std::optional<Number> numberIn(std::string_view value) {
    try {
        return Expression(value).evaluate([](const std::string&) { return std::nullopt; });
    } catch (const Error&) {
        return std::nullopt;
    }
}

std::string blockTextOf(std::string_view value) {
    return replaceAll(replaceAll(withoutSpaces(insideBrackets(value, '(').value_or(value)), "x", ","), ",", ", ");
}

std::uint64_t countCombinations(std::span<const Sweep> sweeps) {
    std::uint64_t count = 1;
    for (const Sweep& sweep : sweeps)
        count = std::min<std::uint64_t>(count * sweep.values.size(), UINT32_MAX);
    return count;
}

std::vector<SweepPoint> listCandidates(std::span<const Sweep> sweeps, std::span<const std::string> restrictions,
                                       const std::vector<NamedText>& around) {
    const RestrictionNames names(sweeps, around);
    std::vector<std::pair<std::string, Expression>> tests;
    for (const std::string& text : restrictions) {
        const std::string subject = "The restriction " + quote(text);
        tests.emplace_back(subject, concerning(subject, [&] { return Expression(text); }));
    }
    std::vector<SweepPoint> candidates;
    SweepPoint choice(sweeps.size());
    const NameLookup lookup = [&](const std::string& name) { return names.lookUp(name, choice); };
    const auto holds = [&](const auto& test) {
        return concerning(test.first, [&] { return test.second.evaluate(lookup).toDouble() != 0; });
    };
    do {
        if (std::ranges::all_of(tests, holds))
            candidates.push_back(choice);
        if (candidates.size() > limits::sweepCandidates)
            throw badInput("There are more than the limit of {}. Sweep fewer values, or add a restriction.",
                           counted(limits::sweepCandidates, "candidate"));
    } while (advance(choice, sweeps));
    if (candidates.empty())
        throw badInput("The restrictions leave none of the {}.", counted(countCombinations(sweeps), "combination"));
    return candidates;
}

} // namespace kp

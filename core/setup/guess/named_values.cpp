#include "core/setup/guess/named_values.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/expr/expression.h"

namespace kp {

std::optional<Number> NamedValues::numberOf(std::string_view formula) const {
    std::map<std::string, std::optional<Number>> known; // Nothing while it is being worked out.
    std::size_t depth = 0;
    const NameLookup lookUp = [&](const std::string& name) -> std::optional<Number> {
        const auto text = m_texts.find(name);
        if (text == m_texts.end() || depth == limits::variableChain)
            return std::nullopt;
        if (known.try_emplace(name).second) {
            ++depth;
            known[name] = Expression(text->second).evaluate(lookUp);
            --depth;
        }
        return known[name];
    };
    try {
        return Expression(formula).evaluate(lookUp);
    } catch (const Error&) {
        return std::nullopt;
    }
}

std::uint64_t NamedValues::countOf(std::string_view formula) const {
    const Int128 whole = numberOf(formula).value_or(Number()).toWhole().value_or(0);
    return whole > 0 && whole <= UINT64_MAX ? static_cast<std::uint64_t>(whole) : 0;
}

bool NamedValues::follows(std::string_view formula, const std::string& name) const {
    NamedValues other = *this;
    for (const std::string& value : {fmt::format("2 * {} + 65536", countOf(name)), std::string("1")}) {
        other.set(name, value);
        if (other.numberOf(formula) != numberOf(formula))
            return true;
    }
    return false;
}

std::string productOf(const std::vector<std::string>& factors) {
    return '(' + join(factors, ") * (") + ')';
}

} // namespace kp

#pragma once

#include "core/types/number.h"

#include <map>
#include <string>
#include <vector>

namespace kp {

/// Names with expressions that may refer to one another, on which the guess tries its formulas.
class NamedValues {
public:
    void set(const std::string& name, std::string text) { m_texts[name] = std::move(text); }

    /// Nothing where the formula has a mistake, or needs a name that has no value.
    std::optional<Number> numberOf(std::string_view formula) const;
    /// 0 where it has no positive whole value.
    std::uint64_t countOf(std::string_view formula) const;
    /// Whether the formula's value changes with that of the name.
    bool follows(std::string_view formula, const std::string& name) const;

private:
    std::map<std::string, std::string> m_texts;
};

/// "(a) * (b)".
std::string productOf(const std::vector<std::string>& factors);

} // namespace kp

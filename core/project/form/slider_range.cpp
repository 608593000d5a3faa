#include "core/project/form/slider_range.h"

#include "core/base/error.h"
#include "core/data/scale.h"
#include "core/expr/expression.h"
#include <algorithm>
#include <cmath>

namespace kp {

SliderRange SliderRange::parse(std::string_view text) {
    constexpr double usualSteps = 200;
    constexpr double mostSteps = 1e6;
    std::vector<Number> numbers;
    for (const std::string_view part : splitList(text))
        numbers.push_back(Expression(part).evaluate([](const std::string&) { return std::nullopt; }));
    if (numbers.size() < 2 || numbers.size() > 3)
        throw badInput("Write the lowest and the highest value, and perhaps a step, as in 0, 1, 0.01.");
    const double length = numbers[1].toDouble() - numbers[0].toDouble();
    SliderRange range{.low = numbers[0].toDouble(), .isWhole = std::ranges::all_of(numbers, &Number::isInteger)};
    if (!(length > 0) || !std::isfinite(length))
        throw badInput("The second value must be above the first.");
    range.step = numbers.size() == 3 ? numbers[2].toDouble()
                                     : (range.isWhole ? std::ceil(length / mostSteps) : roundStep(length / usualSteps));
    if (!(range.step > 0) || length / range.step > mostSteps || range.step > length)
        throw badInput("The step must divide the range into 1 to 1,000,000 parts.");
    range.steps = static_cast<int>(length / range.step + 1e-6);
    return range;
}

std::string SliderRange::around(double value, bool isWhole) {
    const double reach = value == 0 ? (isWhole ? 100 : 1) : roundStep(2 * std::abs(value));
    const double low = value < 0 ? -reach : static_cast<double>(isWhole && value > 0);
    return isWhole ? fmt::format("{:.0f}, {:.0f}", low, reach) : fmt::format("{:.1f}, {}", low, reach);
}

int SliderRange::positionOf(double value) const {
    return static_cast<int>(std::clamp<double>(std::round((value - low) / step), 0, steps));
}

std::string SliderRange::textAt(int position) const {
    const double value = low + position * step;
    if (isWhole)
        return fmt::format("{:.0f}", value);
    const std::string text = fmt::format("{:.12g}", std::abs(value) < 1e-9 * step ? 0 : value);
    return text.find_first_of(".e") == std::string::npos ? text + ".0" : text; // Or it would divide as an integer.
}

} // namespace kp

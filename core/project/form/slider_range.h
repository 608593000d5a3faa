#pragma once

#include <string>
#include <string_view>

namespace kp {

/// The values of a slider: `low`, and `steps` more up to `high`.
struct SliderRange {
    double low = 0;
    double step = 1;
    int steps = 1;
    bool isWhole = false;

    /// Reads "LOW, HIGH[, STEP]". Without a step, whole ends give whole values. Throws Error.
    static SliderRange parse(std::string_view text);
    /// A text for parse() that suits this value.
    static std::string around(double value, bool isWhole);

    int positionOf(double value) const;
    std::string textAt(int position) const;
};

} // namespace kp

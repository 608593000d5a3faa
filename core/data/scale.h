#pragma once

#include <functional>
#include <string>
#include <vector>

namespace kp {

/// A number in a few digits: "0.25", "1,024", "3.5e-07".
std::string shortNumber(double value);
/// The least of 1, 2 or 5 times a power of ten that is at least `least`.
double roundStep(double least);

/// One axis of a plot.
struct Scale {
    double low = 0;
    double high = 1;
    bool isLogarithmic = false;
    bool isWhole = false; ///< Its ticks are.
    std::string title;
    std::function<std::string(double)> format = shortNumber;
    std::vector<double> ticks; ///< In place of round ones.
    bool isBinary = false;     ///< Its ticks are a power of two apart.
    bool hasLabels = true;

    /// From `low` to `high` with a little room at each end, even where they are equal.
    static Scale around(double low, double high, bool isLogarithmic = false);

    /// From 0 at `low` to 1 at `high`.
    double placeOf(double value) const;
    double valueAt(double place) const;
    std::vector<double> ticksFor(int most) const;
};

} // namespace kp

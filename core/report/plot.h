#pragma once

#include "core/data/scale.h"

namespace kp {

struct PlotPoint {
    double x = 0;
    double y = 0;
};

/// By its role, so that whatever draws the plot can follow its own theme.
enum class PlotColor : std::size_t { Accent, Heat, Good, Text, Danger, Info, NaN, Infinity, FirstSeries };

/// For telling lines of one kind apart. The colours repeat after this many.
inline constexpr std::size_t seriesColors = 13;

constexpr PlotColor seriesColor(std::size_t index) {
    return PlotColor{static_cast<std::size_t>(PlotColor::FirstSeries) + index % seriesColors};
}

struct Trace {
    enum class Kind { Line, Dashes, Dots, Area };

    Kind kind = Kind::Line;
    PlotColor color = PlotColor::Accent;
    std::vector<PlotPoint> points;
    std::string name; ///< For the legend; empty to stay out of it.
    double size = 0;  ///< Of the line or the dots, in pixels; 0 for the usual.
    float opacity = 1;
    std::vector<PlotPoint> floor; ///< The lower edge of an area; without one, it reaches down to the axis.
};

/// What the window draws with Qt Charts, and the HTML page as SVG. Later traces lie over earlier ones.
struct Plot {
    Scale across;
    Scale up;
    std::vector<Trace> traces;
    std::string caption;
};

} // namespace kp

#pragma once

#include "core/data/color_map.h"
#include "core/data/thumbnail.h"
#include <QImage>
#include <variant>

namespace kp::ui {

/// A heat map of one lane, or the lanes as grey, grey and alpha, RGB or RGBA.
using Coloring = std::variant<ColorMap, Shades>;

/// `values` are a thumbnail's, for this viewport. Alpha is ignored, since many kernels leave it at 0.
QImage colorize(std::span<const double> values, const Viewport& viewport, const Coloring& coloring);

/// Black or white, whichever reads better on this.
inline QColor inkOn(QRgb background) {
    return qGray(background) > 135 ? Qt::black : Qt::white;
}

/// The lowest and the highest finite value so far.
struct ValueRange {
    double lowest = std::numeric_limits<double>::infinity();
    double highest = -std::numeric_limits<double>::infinity();

    void add(std::span<const double> values);
    bool isEmpty() const { return lowest > highest; }
};

} // namespace kp::ui

#include "ui/playground/buffers/picture_colors.h"

#include <algorithm>
#include <cmath>

namespace kp::ui {

QImage colorize(std::span<const double> values, const Viewport& viewport, const Coloring& coloring) {
    if (values.empty())
        return {};
    QImage image(static_cast<int>(viewport.pixelsAcross), static_cast<int>(viewport.pixelsDown),
                 QImage::Format_ARGB32_Premultiplied);
    const std::size_t lanes = values.size() / viewport.pixelsAcross / viewport.pixelsDown;
    auto* pixel = reinterpret_cast<QRgb*>(image.bits());
    const auto* map = std::get_if<ColorMap>(&coloring);
    for (std::size_t at = 0; at < values.size(); at += lanes, ++pixel) {
        if (values[at] == noValue)
            *pixel = 0;
        else
            *pixel = map != nullptr ? map->colorOf(values[at])
                                    : colorOfLanes(values.subspan(at, lanes), std::get<Shades>(coloring));
    }
    return image;
}

void ValueRange::add(std::span<const double> values) {
    for (const double value : values) {
        if (std::isfinite(value) && value != noValue) {
            lowest = std::min(lowest, value);
            highest = std::max(highest, value);
        }
    }
}

} // namespace kp::ui

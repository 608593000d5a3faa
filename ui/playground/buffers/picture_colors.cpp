#include "ui/playground/buffers/picture_colors.h"

#include <algorithm>
#include <cmath>

namespace kp::ui {

namespace {

QRgb pixelOf(std::span<const double> lanes, const ColorMap& map) {
    return map.colorOf(lanes.front());
}

QRgb pixelOf(std::span<const double> lanes, const Shades& shades) {
    std::array<int, 3> channels{};
    for (std::size_t channel = 0; channel < channels.size(); ++channel) {
        const double value = lanes[lanes.size() >= channels.size() ? channel : 0];
        if (!std::isfinite(value))
            return std::isnan(value) ? nanColor : infinityColor;
        const double place =
            shades.white > shades.black ? (value / 2 - shades.black / 2) / (shades.white / 2 - shades.black / 2) : 0;
        channels[channel] = static_cast<int>(std::lround(std::clamp(place, 0.0, 1.0) * 255));
    }
    return qRgb(channels[0], channels[1], channels[2]);
}

} // namespace

QImage colorize(std::span<const double> values, const Viewport& viewport, const Coloring& coloring) {
    if (values.empty())
        return {};
    QImage image(static_cast<int>(viewport.pixelsAcross), static_cast<int>(viewport.pixelsDown),
                 QImage::Format_ARGB32_Premultiplied);
    const std::size_t lanes = values.size() / viewport.pixelsAcross / viewport.pixelsDown;
    auto* pixel = reinterpret_cast<QRgb*>(image.bits());
    std::visit(
        [&](const auto& colors) {
            for (std::size_t at = 0; at < values.size(); at += lanes)
                *pixel++ = values[at] == noValue ? 0 : pixelOf(values.subspan(at, lanes), colors);
        },
        coloring);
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

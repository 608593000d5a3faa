#include "core/data/color_map.h"

#include <algorithm>
#include <cmath>

namespace kp {
namespace {

constexpr std::uint32_t opaque = 0xFF000000;

/// From 0 to 1. Halving keeps the differences from overflowing.
double shareOfRange(double value, double lowest, double highest) {
    return std::clamp((value / 2 - lowest / 2) / (highest / 2 - lowest / 2), 0.0, 1.0);
}

} // namespace

ColorMap::ColorMap(double lowest, double highest, std::initializer_list<std::uint32_t> stops)
    : m_lowest(lowest), m_highest(highest), m_colors(255, opaque) {
    for (std::size_t index = 0; index < m_colors.size(); ++index) {
        const double place = static_cast<double>(index * (stops.size() - 1)) / static_cast<double>(m_colors.size() - 1);
        const std::size_t below = std::min(static_cast<std::size_t>(place), stops.size() - 2);
        for (const unsigned shift : {0U, 8U, 16U}) {
            const auto level = [&](std::size_t stop) { return (stops.begin()[stop] >> shift) & 0xFFU; };
            const double mixed = std::lerp(level(below), level(below + 1), place - static_cast<double>(below));
            m_colors[index] |= static_cast<std::uint32_t>(std::lround(mixed)) << shift;
        }
    }
}

ColorMap ColorMap::rising(double lowest, double highest) {
    return {lowest, highest, {0x141238, 0x31418C, 0x24799A, 0x25A789, 0x86CF56, 0xF9EA4B}};
}

ColorMap ColorMap::aroundZero(double lowest, double highest, bool isOnDark) {
    const double reach = std::max(std::abs(lowest), std::abs(highest));
    return isOnDark ? ColorMap(-reach, reach, {0x9CCBFF, 0x3273B8, 0x2B2E34, 0xB87420, 0xFFD08A})
                    : ColorMap(-reach, reach, {0x1B4F9C, 0x6FA8DC, 0xECEDEF, 0xF0B055, 0xA85A08});
}

std::uint32_t ColorMap::colorOf(double value) const {
    if (!std::isfinite(value))
        return std::isnan(value) ? nanColor : infinityColor;
    const double place = m_highest / 2 > m_lowest / 2 ? shareOfRange(value, m_lowest, m_highest) : 0.5;
    return m_colors[static_cast<std::size_t>(std::lround(place * static_cast<double>(m_colors.size() - 1)))];
}

std::uint32_t colorOfLanes(std::span<const double> lanes, const Shades& shades) {
    std::uint32_t color = 0;
    for (std::size_t channel = 0; channel < 3; ++channel) {
        const double value = lanes[lanes.size() >= 3 ? channel : 0];
        if (!std::isfinite(value))
            return std::isnan(value) ? nanColor : infinityColor;
        const double place = shades.white / 2 > shades.black / 2 ? shareOfRange(value, shades.black, shades.white) : 0;
        color = (color << 8U) | static_cast<std::uint32_t>(std::lround(place * 255));
    }
    return opaque | color;
}

} // namespace kp

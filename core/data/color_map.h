#pragma once

#include "core/data/picture_layout.h"

#include <span>

/// Turns numbers into colours, which are 0xAARRGGBB.
namespace kp {

// No map has these two, so they stand out.
inline constexpr std::uint32_t nanColor = 0xFFFF2BD6;
inline constexpr std::uint32_t infinityColor = 0xFFE60012;

class ColorMap {
public:
    /// Dark blue through green to yellow, rising evenly in brightness.
    static ColorMap rising(double lowest, double highest);
    /// For differences: the background's grey at 0, blue below and orange above.
    static ColorMap aroundZero(double lowest, double highest, bool isOnDark);

    std::uint32_t colorOf(double value) const;
    double lowest() const { return m_lowest; }
    double highest() const { return m_highest; }

private:
    ColorMap(double lowest, double highest, std::initializer_list<std::uint32_t> stops);

    double m_lowest;
    double m_highest;
    std::vector<std::uint32_t> m_colors;
};

/// The first three lanes as red, green and blue; of fewer, the first as grey.
std::uint32_t colorOfLanes(std::span<const double> lanes, const Shades& shades);

} // namespace kp

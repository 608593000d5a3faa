#pragma once

#include <QColor>

namespace kp::ui {

// None of the maps has these two, so they stand out.
inline constexpr QRgb nanColor = 0xFFFF2BD6;
inline constexpr QRgb infinityColor = 0xFFE60012;

/// Turns numbers into colours.
class ColorMap {
public:
    /// Dark blue through green to yellow, rising evenly in brightness.
    static ColorMap rising(double lowest, double highest) { return {lowest, highest, false}; }
    /// For differences: grey at 0, blue below and orange above.
    static ColorMap aroundZero(double lowest, double highest);

    QRgb colorOf(double value) const;
    double lowest() const { return m_lowest; }
    double highest() const { return m_highest; }

private:
    ColorMap(double lowest, double highest, bool diverges)
        : m_lowest(lowest), m_highest(highest), m_diverges(diverges) {}

    double m_lowest;
    double m_highest;
    bool m_diverges;
};

/// Black or white, whichever reads better on this.
QColor inkOn(QRgb background);

} // namespace kp::ui

#pragma once

#include "core/data/rising_colors.h"
#include <QColor>

namespace kp::ui {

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

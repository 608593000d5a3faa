#include "ui/kit/plots/color_map.h"

#include "ui/kit/theme/theme.h"
#include <algorithm>
#include <array>
#include <cmath>

namespace kp::ui {

namespace {

using Table = std::array<QRgb, 255>;

Table tableThrough(const std::vector<QRgb>& stops) {
    Table table{};
    for (std::size_t index = 0; index < table.size(); ++index) {
        const float place = static_cast<float>(index * (stops.size() - 1)) / static_cast<float>(table.size() - 1);
        const std::size_t below = std::min(static_cast<std::size_t>(place), stops.size() - 2);
        table[index] = blend(stops[below], stops[below + 1], place - static_cast<float>(below)).rgb();
    }
    return table;
}

} // namespace

ColorMap ColorMap::aroundZero(double lowest, double highest) {
    const double reach = std::max(std::abs(lowest), std::abs(highest));
    return {-reach, reach, true};
}

QRgb ColorMap::colorOf(double value) const {
    static const Table rising = tableThrough({risingColors.begin(), risingColors.end()});
    static const Table onLight = tableThrough({0x1B4F9C, 0x6FA8DC, 0xECEDEF, 0xF0B055, 0xA85A08});
    static const Table onDark = tableThrough({0x9CCBFF, 0x3273B8, 0x2B2E34, 0xB87420, 0xFFD08A});
    if (!std::isfinite(value))
        return std::isnan(value) ? nanColor : infinityColor;
    const Table& table = !m_diverges ? rising : (theme().isDark ? onDark : onLight);
    const double place = m_highest > m_lowest ? (value / 2 - m_lowest / 2) / (m_highest / 2 - m_lowest / 2) : 0.5;
    return table[static_cast<std::size_t>(std::lround(std::clamp(place, 0.0, 1.0) * (table.size() - 1)))];
}

QColor inkOn(QRgb background) {
    return qGray(background) > 135 ? Qt::black : Qt::white;
}

} // namespace kp::ui

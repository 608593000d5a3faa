#pragma once

#include "core/cache/listing.h"

#include <QWidget>

namespace kp::ui {

struct ChartBar {
    QString label;
    QString name; ///< In full, for the tooltip and for a screen reader.
    ChartSlice slice;
    bool isChosen = false;
    std::function<void()> toggle;
};

/// Bars of bytes, stacked in the tools' colours. Each is a button; the chart is one stop of Tab, and arrows move in it.
class SpaceChart : public QWidget {
    Q_OBJECT

public:
    static constexpr std::size_t mostBars = 6;

    /// `orientation` is the way that a bar grows.
    SpaceChart(const QString& title, Qt::Orientation orientation, int labelWidth = 0);

    /// Where there are too many, the last bar sums the rest and opens a menu of them. A chosen one is always in view.
    void setBars(std::vector<ChartBar> bars);

private:
    class Bar;

    ChartBar gather(std::vector<ChartBar> rest);

    std::array<Bar*, mostBars> m_bars{};
};

} // namespace kp::ui

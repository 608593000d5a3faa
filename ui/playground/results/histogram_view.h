#pragma once

#include <QWidget>

#include <span>

class QAreaSeries;
class QChart;
class QLineSeries;
class QValueAxis;

namespace kp::ui {

class Label;

/// How the timed launches were spread, with their median marked.
class HistogramView : public QWidget {
public:
    HistogramView();

    /// `samplesUs` must not be empty.
    void display(std::span<const double> samplesUs);

private:
    void restyle();

    QChart* m_chart;
    QLineSeries* m_outline;
    QAreaSeries* m_bars;
    QLineSeries* m_median;
    QValueAxis* m_timeAxis;
    QValueAxis* m_countAxis;
    Label* m_caption;
};

} // namespace kp::ui

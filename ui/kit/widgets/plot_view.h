#pragma once

#include "core/report/plot.h"

#include <QWidget>
#include <optional>

class QAbstractSeries;
class QCategoryAxis;
class QChartView;

namespace kp::ui {

class Label;

/// Draws a plot in the theme's colours, over its caption; one without traces shows a caption alone. It reports the
/// pointer in the plot's own units.
class PlotView : public QWidget {
    Q_OBJECT

public:
    explicit PlotView(const QString& name);

    void display(Plot plot);
    const Plot& plot() const { return m_plot; }
    /// Of the area inside the axes.
    int plotWidth() const;

Q_SIGNALS:
    /// Nothing once the pointer has left.
    void pointed(std::optional<QPointF> point);
    void clicked(QPointF point);
    /// By the wheel or by + and -. A factor above 1 asks for a closer look, and 0 for the whole.
    void zoomed(double around, double factor);
    /// By a drag or an arrow key, as a share of the width.
    void panned(double share);
    void resized();

protected:
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void rebuild();
    void addTrace(const Trace& trace);
    void addSeries(QAbstractSeries* series, const std::string& name);
    QRectF area() const;
    QPointF pointAt(QPointF position) const;

    Plot m_plot;
    QChartView* m_view;
    QCategoryAxis* m_across;
    QCategoryAxis* m_up;
    Label* m_caption;
    double m_dragFrom = 0;
};

} // namespace kp::ui

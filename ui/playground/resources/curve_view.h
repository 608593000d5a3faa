#pragma once

#include "core/analysis/occupancy/occupancy.h"

#include <QWidget>

namespace kp::ui {

/// Occupancy over one thing, with the kernel's own point marked. The pointer, or the arrow keys, read off any other.
class CurveView : public QWidget {
    Q_OBJECT

public:
    explicit CurveView(OccupancyAxis axis);

    void display(const OccupancyInput& input);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void focusOutEvent(QFocusEvent* event) override;

private:
    struct Reading {
        std::uint64_t value = 0;
        Occupancy occupancy;
    };

    QRectF plotArea() const;
    QPointF pointOf(std::uint64_t value, std::uint32_t warps) const;
    QString valueText(std::uint64_t value) const;
    const Reading& shown() const { return m_probe ? *m_probe : m_own; }
    void probe(std::optional<double> value);
    void paintHeading(QPainter& painter) const;
    void paintScales(QPainter& painter) const;
    void paintCurve(QPainter& painter) const;
    void paintMark(QPainter& painter, const Reading& reading, const QColor& color) const;

    OccupancyAxis m_axis;
    OccupancyInput m_input;
    std::vector<OccupancyStep> m_steps; ///< Empty until display().
    Reading m_own;
    std::optional<Reading> m_probe;
};

} // namespace kp::ui

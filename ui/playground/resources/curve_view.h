#pragma once

#include "core/device/occupancy.h"
#include "ui/kit/widgets/plot_view.h"

class QBoxLayout;

namespace kp::ui {

/// Occupancy over one thing, with the kernel's own point marked. The pointer, or the arrow keys, read off any other.
class CurveView : public PlotView {
    Q_OBJECT

public:
    explicit CurveView(OccupancyAxis axis);

    void display(const OccupancyInput& input);

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void focusInEvent(QFocusEvent* event) override;
    void focusOutEvent(QFocusEvent* event) override;

private:
    /// Moves the second mark to the nearest step, or removes it.
    void probe(std::optional<double> value);
    void redraw();

    OccupancyAxis m_axis;
    double m_stride; ///< What the pointer and the keys move by.
    Label* m_title;
    Label* m_reading;
    QBoxLayout* m_heading;
    std::optional<OccupancyInput> m_input;
    std::optional<std::uint32_t> m_probe;
};

} // namespace kp::ui

#include "ui/playground/resources/curve_view.h"

#include "core/analysis/occupancy/occupancy_advice.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/report/result_plots.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/surface.h"

#include <QBoxLayout>
#include <QKeyEvent>

#include <cmath>

namespace kp::ui {

CurveView::CurveView(OccupancyAxis axis)
    : PlotView(tr("Occupancy by %1").arg(toQt(replaceAll(nameOf(axis), "-", " ")))), m_axis(axis),
      m_stride(std::array{32, 1, 1024}.at(static_cast<std::size_t>(axis))),
      m_title(new Label(QStringList{tr("Block size"), tr("Registers"), tr("Shared KiB")}.at(static_cast<int>(axis)),
                        TextRole::Caption, Tone::Muted)),
      m_reading(new Label({}, TextRole::Caption)), m_heading(makeRow(nullptr, 0, {space::tiny, 0, 0, 0})) {
    setFocusPolicy(Qt::TabFocus);
    setMinimumHeight(118);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Expanding);
    m_heading->addWidget(m_title->elided());
    m_heading->addStretch();
    m_heading->addWidget(m_reading->elided());
    static_cast<QBoxLayout*>(layout())->insertLayout(0, m_heading);
    connect(this, &PlotView::resized, this, &CurveView::redraw);
    connect(this, &PlotView::pointed, this,
            [this](std::optional<QPointF> point) { probe(point ? std::optional(point->x()) : std::nullopt); });
}

void CurveView::display(const OccupancyInput& input) {
    m_input = input;
    if (m_probe)
        m_probe = std::min(*m_probe, occupancyCurve(m_axis, input).back().last);
    redraw();
}

void CurveView::probe(std::optional<double> value) {
    std::optional<std::uint32_t> snapped;
    if (value && m_input)
        snapped = static_cast<std::uint32_t>(std::clamp<double>(std::round(*value / m_stride) * m_stride,
                                                                m_axis == OccupancyAxis::SharedMemory ? 0 : m_stride,
                                                                occupancyCurve(m_axis, *m_input).back().last));
    if (std::exchange(m_probe, snapped) != snapped)
        redraw();
}

void CurveView::redraw() {
    if (!m_input)
        return;
    const OccupancyInput shown = m_probe ? withValue(m_axis, *m_probe, *m_input) : *m_input;
    const Occupancy occupancy = occupancyOf(shown);
    const std::uint64_t value = valueOn(m_axis, shown);
    const QString brief =
        toQt(fmt::format("{}: {}", m_axis == OccupancyAxis::SharedMemory ? formatBytes(value) : groupDigits(value),
                         formatOccupancy(occupancy.warps, occupancy.maxWarps)));
    setAccessibleDescription(brief + ", " + toQt(counted(occupancy.blocks, "block")));
    const bool fits = m_reading->fontMetrics().horizontalAdvance(accessibleDescription()) <= width() - space::small;
    m_reading->setText(fits ? accessibleDescription() : brief);
    m_reading->setTone(m_probe ? Tone::Info : Tone::Normal);

    const bool isRoomy = width() >= 270;
    m_heading->setDirection(isRoomy ? QBoxLayout::LeftToRight : QBoxLayout::TopToBottom);
    Plot curve = occupancyPlot(m_axis, *m_input, m_probe);
    curve.up.hasLabels = isRoomy;
    PlotView::display(std::move(curve));
}

void CurveView::keyPressEvent(QKeyEvent* event) {
    const auto from = static_cast<double>(m_probe.value_or(m_input ? valueOn(m_axis, *m_input) : 0));
    if (event->key() == Qt::Key_Left || event->key() == Qt::Key_Right)
        probe(event->key() == Qt::Key_Left ? from - m_stride : from + m_stride);
    else if (event->key() == Qt::Key_Home || event->key() == Qt::Key_End)
        probe(event->key() == Qt::Key_Home ? 0 : UINT32_MAX);
    else if (event->key() == Qt::Key_Escape && m_probe)
        probe(std::nullopt);
    else
        event->ignore();
}

void CurveView::focusInEvent(QFocusEvent* /*event*/) {
    m_title->setTone(Tone::Accent);
}

void CurveView::focusOutEvent(QFocusEvent* /*event*/) {
    m_title->setTone(Tone::Muted);
    probe(std::nullopt);
}

} // namespace kp::ui

#include "ui/playground/resources/curve_view.h"

#include "core/analysis/occupancy/occupancy_advice.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/flat_style.h"
#include "ui/kit/theme/theme.h"

#include <QKeyEvent>
#include <QPainter>
#include <QPainterPath>

#include <cmath>

namespace kp::ui {
namespace {

constexpr int lineHeight = 16;
constexpr int markRadius = 4;
/// From this width on, the heading takes one line and the plot has room for a scale of per cent.
constexpr int roomyWidth = 270;

struct AxisStyle {
    const char* title;
    std::uint32_t probeStride; ///< What the pointer and the keys move by.
    std::uint32_t tickUnit;    ///< What 1 on the scale stands for.
};

const AxisStyle& styleOf(OccupancyAxis axis) {
    static constexpr std::array<AxisStyle, 3> styles{
        {{QT_TRANSLATE_NOOP("kp::ui::CurveView", "Block size"), 32, 1},
         {QT_TRANSLATE_NOOP("kp::ui::CurveView", "Registers"), 1, 1},
         {QT_TRANSLATE_NOOP("kp::ui::CurveView", "Shared KiB"), 1024, 1024}}};
    return styles.at(static_cast<std::size_t>(axis));
}

} // namespace

CurveView::CurveView(OccupancyAxis axis) : m_axis(axis) {
    setAccessibleName(tr("Occupancy by %1").arg(toQt(replaceAll(nameOf(axis), "-", " "))));
    setFont(fontFor(TextRole::Caption));
    setFocusPolicy(Qt::TabFocus);
    setMouseTracking(true);
    setMinimumHeight(118);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Expanding);
}

void CurveView::display(const OccupancyInput& input) {
    m_input = input;
    m_steps = occupancyCurve(m_axis, input);
    m_own = {valueOn(m_axis, input), occupancyOf(input)};
    probe(m_probe ? std::optional(static_cast<double>(m_probe->value)) : std::nullopt);
}

void CurveView::probe(std::optional<double> value) {
    if (m_steps.empty())
        return;
    m_probe.reset();
    if (value) {
        const double stride = styleOf(m_axis).probeStride;
        const double least = m_axis == OccupancyAxis::SharedMemory ? 0 : stride;
        const auto snapped = static_cast<std::uint32_t>(
            std::clamp<double>(std::round(*value / stride) * stride, least, m_steps.back().last));
        m_probe = {snapped, occupancyOf(withValue(m_axis, snapped, m_input))};
    }
    const Occupancy& occupancy = shown().occupancy;
    setAccessibleDescription(QString("%1: %2, %3")
                                 .arg(valueText(shown().value),
                                      toQt(formatOccupancy(occupancy.warps, occupancy.maxWarps)),
                                      toQt(counted(occupancy.blocks, "block"))));
    update();
}

void CurveView::mouseMoveEvent(QMouseEvent* event) {
    const QRectF plot = plotArea();
    if (!m_steps.empty() && plot.width() > 0)
        probe((event->position().x() - plot.left()) / plot.width() * m_steps.back().last);
}

void CurveView::leaveEvent(QEvent* /*event*/) {
    probe(std::nullopt);
}

void CurveView::keyPressEvent(QKeyEvent* event) {
    const auto from = static_cast<double>(shown().value);
    const double stride = styleOf(m_axis).probeStride;
    if (event->key() == Qt::Key_Left || event->key() == Qt::Key_Right)
        probe(event->key() == Qt::Key_Left ? from - stride : from + stride);
    else if (event->key() == Qt::Key_Home || event->key() == Qt::Key_End)
        probe(event->key() == Qt::Key_Home ? 0 : UINT32_MAX);
    else if (event->key() == Qt::Key_Escape && m_probe)
        probe(std::nullopt);
    else
        QWidget::keyPressEvent(event);
}

void CurveView::focusOutEvent(QFocusEvent* /*event*/) {
    probe(std::nullopt);
}

QRectF CurveView::plotArea() const {
    const bool isRoomy = width() >= roomyWidth;
    const int left = isRoomy ? fontMetrics().horizontalAdvance("100%") + space::small : markRadius + 1;
    const int top = (isRoomy ? 1 : 2) * lineHeight + (isRoomy ? space::medium : space::small);
    return QRectF(rect().adjusted(left, top, -markRadius - 1, -lineHeight - space::tiny)).translated(0, 0.5);
}

QPointF CurveView::pointOf(std::uint64_t value, std::uint32_t warps) const {
    const QRectF plot = plotArea();
    const double across = std::min(1.0, static_cast<double>(value) / m_steps.back().last);
    return {plot.left() + plot.width() * across, plot.bottom() - plot.height() * warps / m_input.architecture.warps};
}

QString CurveView::valueText(std::uint64_t value) const {
    return toQt(m_axis == OccupancyAxis::SharedMemory ? formatBytes(value) : groupDigits(value));
}

void CurveView::paintEvent(QPaintEvent* /*event*/) {
    if (m_steps.empty())
        return;
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    if (hasFocus())
        drawBox(painter, rect(), theme().hover(), Qt::transparent, cornerRadius);
    paintHeading(painter);
    paintScales(painter);
    paintCurve(painter);
    paintMark(painter, m_own, theme().text);
    if (m_probe)
        paintMark(painter, *m_probe, theme().info);
}

void CurveView::paintHeading(QPainter& painter) const {
    const bool isRoomy = width() >= roomyWidth;
    const QRect line(markRadius, 0, width() - markRadius, lineHeight);
    painter.setPen(theme().mutedText);
    painter.drawText(line, Qt::AlignLeft | Qt::AlignVCenter, tr(styleOf(m_axis).title));

    const QRect room = isRoomy ? line.adjusted(0, 0, -markRadius, 0) : line.translated(0, lineHeight);
    const QString whole = accessibleDescription();
    const bool fits = fontMetrics().horizontalAdvance(whole) <= room.width();
    painter.setPen(m_probe ? theme().info : theme().text);
    painter.drawText(room, (isRoomy ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter,
                     fits ? whole : whole.section(", ", 0, 0));
}

void CurveView::paintScales(QPainter& painter) const {
    const QRectF plot = plotArea();
    const int divisions = plot.height() >= 120 ? 4 : 2;
    for (int division = 0; division <= divisions; ++division) {
        const qreal y = std::floor(plot.bottom() - plot.height() * division / divisions) + 0.5;
        painter.setPen(division == 0 ? theme().strongStroke : theme().faintStroke);
        painter.drawLine(QPointF(plot.left(), y), QPointF(plot.right(), y));
        painter.setPen(theme().faintText);
        if (width() >= roomyWidth) {
            painter.drawText(QRectF(0, y - lineHeight / 2.0, plot.left() - 6, lineHeight),
                             Qt::AlignRight | Qt::AlignVCenter, QString("%1%").arg(100 * division / divisions));
        }
    }
    constexpr qreal leastTickGap = 46;
    const std::uint32_t unit = styleOf(m_axis).tickUnit;
    const std::uint32_t last = m_steps.back().last;
    std::uint32_t stride = 8 * unit;
    while (stride < last && plot.width() * stride / last < leastTickGap)
        stride *= 2;
    for (std::uint32_t value = 0; value < last + stride; value += stride) {
        // The end of the scale always has its label, and a tick that is too near gives way to it.
        const qreal x = pointOf(value, 0).x();
        if (value < last && plot.right() - x < 0.9 * leastTickGap)
            continue;
        const QString text = QString::number(std::min(value, last) / unit);
        const qreal textWidth = fontMetrics().horizontalAdvance(text) + 1;
        const qreal left = std::max(0.0, std::min(x - textWidth / 2, width() - textWidth));
        painter.drawText(QRectF(left, plot.bottom() + 3, textWidth, lineHeight), Qt::AlignCenter, text);
    }
}

void CurveView::paintCurve(QPainter& painter) const {
    QPainterPath outline(pointOf(0, m_steps.front().warps));
    std::uint32_t from = 0;
    for (const OccupancyStep& step : m_steps) {
        outline.lineTo(pointOf(from, step.warps));
        outline.lineTo(pointOf(step.last, step.warps));
        from = step.last;
    }
    const QRectF plot = plotArea();
    QPainterPath area = outline;
    area.lineTo(plot.bottomRight());
    area.lineTo(plot.bottomLeft());
    QLinearGradient fill(plot.topLeft(), plot.bottomLeft());
    fill.setStops({{0, translucent(theme().accent, 0.3F)}, {1, translucent(theme().accent, 0.06F)}});
    painter.fillPath(area, fill);
    painter.strokePath(
        outline, QPen(theme().accent, width() >= roomyWidth ? 2 : 1.5, Qt::SolidLine, Qt::FlatCap, Qt::RoundJoin));
}

void CurveView::paintMark(QPainter& painter, const Reading& reading, const QColor& color) const {
    const QPointF point = pointOf(reading.value, reading.occupancy.warps);
    const qreal x = std::floor(point.x()) + 0.5;
    painter.setPen(QPen(translucent(color, 0.55F), 1, Qt::DotLine));
    painter.drawLine(QPointF(x, point.y()), QPointF(x, plotArea().bottom()));
    painter.setPen(QPen(theme().content, 1.5));
    painter.setBrush(reading.occupancy.blocks == 0 ? theme().danger : color);
    painter.drawEllipse(QPointF(x, point.y()), markRadius + 0.5, markRadius + 0.5);
}

} // namespace kp::ui

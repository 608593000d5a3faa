#include "ui/kit/plots/plot_view.h"

#include "ui/kit/theme/theme.h"
#include "ui/kit/widgets/surface.h"
#include <QAreaSeries>
#include <QBoxLayout>
#include <QCategoryAxis>
#include <QChartView>
#include <QGraphicsLayout>
#include <QLegendMarker>
#include <QLineSeries>
#include <QMouseEvent>
#include <QScatterSeries>
#include <cmath>

namespace kp::ui {

namespace {

/// The chart's own axes run from 0 to 1, so that a scale can be logarithmic and have labels of any form.
void showScale(QCategoryAxis& axis, const Scale& scale, int mostTicks) {
    for (const QString& label : axis.categoriesLabels())
        axis.remove(label);
    axis.setRange(0, 1);
    axis.setStartValue(-1);
    for (const double tick : scale.ticksFor(mostTicks))
        axis.append(scale.format(tick).toHtmlEscaped(), scale.placeOf(tick));
    axis.setTitleText(scale.title.toHtmlEscaped());
    axis.setTitleVisible(!scale.title.isEmpty());
    axis.setTitleBrush(theme().faintText);
    axis.setLabelsBrush(theme().faintText);
    axis.setLinePen(QPen(theme().stroke));
    axis.setGridLinePen(QPen(theme().faintStroke));
}

} // namespace

PlotView::PlotView(const QString& name)
    : m_view(new QChartView(new QChart)), m_across(new QCategoryAxis), m_up(new QCategoryAxis) {
    setAccessibleName(name);
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    QChart& chart = *m_view->chart();
    chart.setBackgroundVisible(false);
    chart.setMargins({space::tiny, space::small, space::large, 0});
    chart.layout()->setContentsMargins(0, 0, 0, 0);
    chart.legend()->setAlignment(Qt::AlignRight);
    chart.legend()->setFont(fontFor(TextRole::Caption));
    chart.legend()->setMarkerShape(QLegend::MarkerShapeCircle);
    chart.addAxis(m_across, Qt::AlignBottom);
    chart.addAxis(m_up, Qt::AlignLeft);
    for (QCategoryAxis* axis : {m_across, m_up}) {
        axis->setLabelsPosition(QCategoryAxis::AxisLabelsPositionOnValue);
        axis->setLabelsFont(fontFor(TextRole::Caption));
        axis->setTitleFont(fontFor(TextRole::Caption));
        axis->setTruncateLabels(false);
    }
    m_across->setGridLineVisible(false);
    m_up->setLineVisible(false);
    m_view->setFrameShape(QFrame::NoFrame);
    m_view->setFocusPolicy(Qt::NoFocus);
    m_view->setAcceptDrops(false);
    m_view->setAttribute(Qt::WA_TransparentForMouseEvents);
    m_view->setRenderHint(QPainter::Antialiasing);
    m_view->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    makeColumn(this)->addWidget(m_view);
    followTheme(this, [this] { rebuild(); });
}

void PlotView::display(Plot plot) {
    m_plot = std::move(plot);
    rebuild();
}

int PlotView::plotWidth() const {
    constexpr int roomForLabels = 60;
    return std::max(width() - roomForLabels, roomForLabels);
}

QRectF PlotView::area() const {
    m_view->chart()->layout()->activate();
    return m_view->mapFromScene(m_view->chart()->mapToScene(m_view->chart()->plotArea())).boundingRect();
}

QPointF PlotView::positionOf(QPointF point) const {
    const QRectF box = area();
    return {box.left() + box.width() * m_plot.across.placeOf(point.x()),
            box.bottom() - box.height() * m_plot.up.placeOf(point.y())};
}

QPointF PlotView::pointAt(QPointF position) const {
    const QRectF box = area();
    return {m_plot.across.valueAt(std::clamp((position.x() - box.left()) / std::max(box.width(), 1.0), 0.0, 1.0)),
            m_plot.up.valueAt(std::clamp((box.bottom() - position.y()) / std::max(box.height(), 1.0), 0.0, 1.0))};
}

void PlotView::rebuild() {
    QChart& chart = *m_view->chart();
    m_view->setBackgroundBrush(theme().content);
    chart.removeAllSeries();
    for (const Trace& trace : m_plot.traces) {
        if (!trace.points.isEmpty())
            addTrace(trace);
    }
    showScale(*m_across, m_plot.across, plotWidth() / 95);
    showScale(*m_up, m_plot.up, height() / 44);
    chart.legend()->setLabelColor(theme().mutedText);
    chart.legend()->setVisible(std::ranges::any_of(
        m_plot.traces, [](const Trace& each) { return !each.name.isEmpty() && !each.points.isEmpty(); }));
}

void PlotView::addTrace(const Trace& trace) {
    const auto fill = [&](QXYSeries* series, QList<QPointF> points) {
        for (QPointF& point : points)
            point = {std::clamp(m_plot.across.placeOf(point.x()), -1e3, 1e3),
                     std::clamp(m_plot.up.placeOf(point.y()), -1e3, 1e3)};
        series->replace(points);
    };
    const QColor color = trace.color();
    QAbstractSeries* made = nullptr;
    if (trace.kind == Trace::Kind::Area) {
        auto* area = new QAreaSeries;
        area->setUpperSeries(new QLineSeries(area));
        area->setLowerSeries(new QLineSeries(area));
        fill(area->upperSeries(), trace.points);
        fill(area->lowerSeries(), trace.floor);
        area->setPen(Qt::NoPen);
        area->setBrush(color);
        made = area;
    } else if (trace.kind == Trace::Kind::Dots) {
        auto* dots = new QScatterSeries;
        fill(dots, trace.points);
        dots->setMarkerSize(trace.size > 0 ? trace.size : 9);
        dots->setPen(QPen(theme().content, 1));
        dots->setBrush(color);
        made = dots;
    } else {
        auto* line = new QLineSeries;
        fill(line, trace.points);
        line->setPen(QPen(color, trace.size > 0 ? trace.size : 1.6,
                          trace.kind == Trace::Kind::Dashes ? Qt::DashLine : Qt::SolidLine, Qt::FlatCap,
                          Qt::BevelJoin));
        made = line;
    }
    made->setName(trace.name.toHtmlEscaped());
    m_view->chart()->addSeries(made);
    made->attachAxis(m_across);
    made->attachAxis(m_up);
    for (QLegendMarker* marker : m_view->chart()->legend()->markers(made))
        marker->setVisible(!trace.name.isEmpty());
}

void PlotView::mouseMoveEvent(QMouseEvent* event) {
    const double x = event->position().x();
    if (event->buttons().testFlag(Qt::LeftButton))
        Q_EMIT panned((std::exchange(m_dragFrom, x) - x) / std::max(area().width(), 1.0));
    Q_EMIT pointed(pointAt(event->position()));
}

void PlotView::mousePressEvent(QMouseEvent* event) {
    m_dragFrom = event->position().x();
    Q_EMIT clicked(pointAt(event->position()));
}

void PlotView::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
    Q_EMIT zoomed(0, 0);
}

void PlotView::leaveEvent(QEvent* /*event*/) {
    Q_EMIT pointed(std::nullopt);
}

void PlotView::wheelEvent(QWheelEvent* event) {
    Q_EMIT zoomed(pointAt(event->position()).x(), std::pow(2, event->angleDelta().y() / 240.0));
}

void PlotView::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus)
        Q_EMIT zoomed(m_plot.across.valueAt(0.5), key == Qt::Key_Minus ? 0.5 : 2);
    else if (key == Qt::Key_0 || key == Qt::Key_Home)
        Q_EMIT zoomed(0, 0);
    else if (key == Qt::Key_Left || key == Qt::Key_Right)
        Q_EMIT panned(key == Qt::Key_Left ? -0.2 : 0.2);
    else
        QWidget::keyPressEvent(event);
}

void PlotView::resizeEvent(QResizeEvent* /*event*/) {
    rebuild();
    Q_EMIT resized();
}

} // namespace kp::ui

#include "ui/kit/widgets/plot_view.h"

#include "core/data/color_map.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/theme.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/surface.h"
#include <QAreaSeries>
#include <QBoxLayout>
#include <QCategoryAxis>
#include <QChartView>
#include <QGraphicsLayout>
#include <QLegendMarker>
#include <QLineSeries>
#include <QMetaMethod>
#include <QMouseEvent>
#include <QScatterSeries>
#include <cmath>

namespace kp::ui {

namespace {

QColor colorOf(const Trace& trace) {
    static_assert(std::tuple_size_v<decltype(Theme::series)> == seriesColors);
    const Theme& colors = theme();
    const std::array roles{colors.accent, colors.heat, colors.good,      colors.text,
                           colors.danger, colors.info, QColor(nanColor), QColor(infinityColor)};
    const auto index = static_cast<std::size_t>(trace.color);
    return translucent(index < roles.size() ? roles[index] : colors.series.at(index - roles.size()), trace.opacity);
}

/// The chart's own axes run from 0 to 1, so that a scale can be logarithmic and have labels of any form.
void showScale(QCategoryAxis& axis, const Scale& scale, const std::vector<double>& ticks) {
    for (const QString& label : axis.categoriesLabels())
        axis.remove(label);
    axis.setRange(0, 1);
    axis.setStartValue(-1);
    for (const double tick : ticks)
        axis.append(toQt(scale.format(tick)).toHtmlEscaped(), scale.placeOf(tick));
    axis.setTitleText(toQt(scale.title).toHtmlEscaped());
    axis.setTitleVisible(!scale.title.empty());
    axis.setLabelsVisible(scale.hasLabels);
    axis.setTitleBrush(theme().faintText);
    axis.setLabelsBrush(theme().faintText);
    axis.setLinePen(QPen(theme().stroke));
}

/// An axis's own grid has a line at each end too, where there is no tick. This one turns outside the plot.
QLineSeries* makeGrid(const Scale& scale, const std::vector<double>& ticks) {
    auto* grid = new QLineSeries;
    grid->setPen(QPen(theme().faintStroke, 1));
    for (double side = -2; const double tick : ticks) {
        grid->append(side, scale.placeOf(tick));
        grid->append(side = -side, scale.placeOf(tick));
    }
    return grid;
}

} // namespace

PlotView::PlotView(const QString& name)
    : m_view(new QChartView(new QChart)), m_across(new QCategoryAxis), m_up(new QCategoryAxis),
      m_caption(new Label({}, TextRole::Caption, Tone::Muted)) {
    setAccessibleName(name);
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    QChart& chart = *m_view->chart();
    chart.setBackgroundVisible(false);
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
        axis->setGridLineVisible(false);
    }
    m_up->setLineVisible(false);
    m_view->setFrameShape(QFrame::NoFrame);
    m_view->setFocusPolicy(Qt::NoFocus);
    m_view->setAcceptDrops(false);
    m_view->setAttribute(Qt::WA_TransparentForMouseEvents);
    m_view->setRenderHint(QPainter::Antialiasing);
    m_view->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    QBoxLayout* column = makeColumn(this);
    column->addWidget(m_view, 1);
    column->addWidget(m_caption->wrapped());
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
    const QPolygonF inScene = m_view->chart()->mapToScene(m_view->chart()->plotArea());
    return m_view->mapFromScene(inScene).boundingRect().translated(m_view->pos());
}

QPointF PlotView::pointAt(QPointF position) const {
    const QRectF box = area();
    return {m_plot.across.valueAt(std::clamp((position.x() - box.left()) / std::max(box.width(), 1.0), 0.0, 1.0)),
            m_plot.up.valueAt(std::clamp((box.bottom() - position.y()) / std::max(box.height(), 1.0), 0.0, 1.0))};
}

void PlotView::rebuild() {
    QChart& chart = *m_view->chart();
    m_view->setBackgroundBrush(theme().content);
    m_view->setHidden(m_plot.traces.empty() && !m_plot.caption.empty());
    m_caption->setText(toQt(m_plot.caption));
    m_caption->setHidden(m_plot.caption.empty());
    chart.setMargins({space::tiny, space::small, m_plot.up.hasLabels ? space::large : space::small, 0});
    // Ticks that a plot lists may stand closer than round ones, whose labels can have any length.
    const int mostAcross =
        m_plot.across.isBinary ? std::max(3, width() / 46) : plotWidth() / (m_plot.across.ticks.empty() ? 95 : 70);
    const std::vector<double> levels = m_plot.up.ticksFor(height() / (m_plot.up.ticks.empty() ? 44 : 36));
    chart.removeAllSeries();
    addSeries(makeGrid(m_plot.up, levels), {});
    for (const Trace& trace : m_plot.traces) {
        if (!trace.points.empty())
            addTrace(trace);
    }
    showScale(*m_across, m_plot.across, m_plot.across.ticksFor(mostAcross));
    showScale(*m_up, m_plot.up, levels);
    chart.legend()->setLabelColor(theme().mutedText);
    chart.legend()->setVisible(std::ranges::any_of(
        m_plot.traces, [](const Trace& each) { return !each.name.empty() && !each.points.empty(); }));
}

void PlotView::addTrace(const Trace& trace) {
    const auto fill = [&](QXYSeries* series, const std::vector<PlotPoint>& points) {
        QList<QPointF> places;
        for (const PlotPoint& point : points)
            places.emplace_back(std::clamp(m_plot.across.placeOf(point.x), -1e3, 1e3),
                                std::clamp(m_plot.up.placeOf(point.y), -1e3, 1e3));
        series->replace(places);
    };
    const QColor color = colorOf(trace);
    QAbstractSeries* made = nullptr;
    if (trace.kind == Trace::Kind::Area) {
        auto* area = new QAreaSeries;
        area->setUpperSeries(new QLineSeries(area));
        fill(area->upperSeries(), trace.points);
        if (!trace.floor.empty()) {
            area->setLowerSeries(new QLineSeries(area));
            fill(area->lowerSeries(), trace.floor);
        }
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
    addSeries(made, trace.name);
}

void PlotView::addSeries(QAbstractSeries* series, const std::string& name) {
    series->setName(toQt(name).toHtmlEscaped());
    m_view->chart()->addSeries(series);
    series->attachAxis(m_across);
    series->attachAxis(m_up);
    for (QLegendMarker* marker : m_view->chart()->legend()->markers(series))
        marker->setVisible(!name.empty());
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
    event->setAccepted(isSignalConnected(QMetaMethod::fromSignal(&PlotView::zoomed))); // Or else the page scrolls.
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

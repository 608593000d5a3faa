#include "ui/playground/results/histogram_view.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/device/statistics.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/surface.h"

#include <QAreaSeries>
#include <QBoxLayout>
#include <QChartView>
#include <QGraphicsLayout>
#include <QLineSeries>
#include <QValueAxis>

#include "ui/kit/plots/scale.h"
#include <cmath>

namespace kp::ui {
namespace {

constexpr std::size_t mostBins = 40;
constexpr double fewestBinsAcross = 20; // Few bins would otherwise be drawn as slabs.

} // namespace

HistogramView::HistogramView()
    : m_chart(new QChart), m_outline(new QLineSeries(this)), m_bars(new QAreaSeries(m_outline)),
      m_median(new QLineSeries), m_timeAxis(new QValueAxis), m_countAxis(new QValueAxis),
      m_caption(new Label({}, TextRole::Caption, Tone::Faint)) {
    m_chart->legend()->hide();
    m_chart->setBackgroundVisible(false);
    m_chart->setMargins({});
    m_chart->layout()->setContentsMargins(0, 0, 0, 0);
    m_chart->addAxis(m_timeAxis, Qt::AlignBottom);
    m_chart->addAxis(m_countAxis, Qt::AlignLeft);
    for (QAbstractSeries* series : std::initializer_list<QAbstractSeries*>{m_bars, m_median}) {
        m_chart->addSeries(series);
        series->attachAxis(m_timeAxis);
        series->attachAxis(m_countAxis);
    }
    m_countAxis->hide();
    m_timeAxis->setGridLineVisible(false);
    m_timeAxis->setTruncateLabels(false);
    m_timeAxis->setLabelsFont(fontFor(TextRole::Caption));

    auto* view = new QChartView(m_chart);
    view->setAccessibleName(tr("Histogram of the timed launches"));
    view->setFrameShape(QFrame::NoFrame);
    view->setFocusPolicy(Qt::NoFocus);
    view->setAcceptDrops(false);
    view->setRenderHint(QPainter::Antialiasing);
    view->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    QBoxLayout* column = makeColumn(this, space::tiny);
    m_caption->elided()->setAlignment(Qt::AlignRight);
    column->addWidget(m_caption);
    column->addWidget(view, 1);
    followTheme(this, [this, view] {
        view->setBackgroundBrush(theme().content);
        restyle();
    });
}

void HistogramView::display(std::span<const double> samplesUs) {
    const Histogram histogram = makeHistogram(samplesUs, mostBins);
    const double median = summarize(samplesUs).median;
    const std::string unit = durationQuantity(median).unit;
    const double scale = unit == "s" ? 1e-6 : (unit == "ms" ? 1e-3 : 1);
    const double start = histogram.start * scale;
    const double binWidth = std::max({histogram.binWidth, median * 1e-6, 1e-6}) * scale;

    QList<QPointF> points;
    double left = start;
    for (const std::size_t count : histogram.counts) {
        const double gap = binWidth * 0.08;
        const auto top = static_cast<double>(count);
        points << QPointF(left + gap, 0) << QPointF(left + gap, top) << QPointF(left + binWidth - gap, top)
               << QPointF(left + binWidth - gap, 0);
        left += binWidth;
    }
    const double ceiling =
        1.06 * static_cast<double>(*std::max_element(histogram.counts.begin(), histogram.counts.end()));
    const double margin =
        binWidth * std::max(1.0, (fewestBinsAcross - static_cast<double>(histogram.counts.size())) / 2);
    const double step = roundStep((left - start + 2 * margin) / 6);

    // With the old step over the new range, the axis could ask for millions of ticks.
    m_timeAxis->setTickType(QValueAxis::TicksFixed);
    m_timeAxis->setRange(start - margin, left + margin);
    m_timeAxis->setTickInterval(step);
    m_timeAxis->setTickAnchor(std::ceil((start - margin) / step) * step);
    m_timeAxis->setLabelFormat(
        QString("%.%1f").arg(std::max(0, static_cast<int>(std::ceil(-std::log10(step) - 1e-9)))));
    m_timeAxis->setTickType(QValueAxis::TicksDynamic);
    m_countAxis->setRange(0, ceiling);
    m_outline->replace(points);
    m_median->replace({QPointF(median * scale, 0), QPointF(median * scale, ceiling)});

    QString caption = tr("Launches by duration, in %1").arg(toQt(unit));
    if (histogram.outliers > 0)
        caption += tr(" (%1 slower, not shown)").arg(toQt(groupDigits(histogram.outliers)));
    m_caption->setText(caption);
}

void HistogramView::restyle() {
    m_bars->setPen(Qt::NoPen);
    m_bars->setBrush(translucent(theme().accent, 0.8F));
    m_median->setPen(QPen(theme().text, 1, Qt::DashLine));
    m_timeAxis->setLinePen(QPen(theme().stroke));
    m_timeAxis->setLabelsBrush(theme().faintText);
}

} // namespace kp::ui

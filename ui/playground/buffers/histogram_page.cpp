#include "ui/playground/buffers/histogram_page.h"

#include "core/base/text.h"
#include "core/report/result_plots.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/plot_view.h"
#include "ui/kit/widgets/surface.h"
#include <QBoxLayout>
#include <cmath>

namespace kp::ui {

HistogramPage::HistogramPage(BufferSource& source) : BufferPage(source), m_plot(new PlotView(tr("Buffer histogram"))) {
    makeColumn(this, 0, padding(space::small, 0))->addWidget(m_plot);
    const auto moveTo = [this](double from, double share) {
        m_share = share;
        m_from = std::clamp(from, 0.0, 1 - share);
        draw();
    };
    connect(m_plot, &PlotView::pointed, this, &HistogramPage::readBin);
    connect(m_plot, &PlotView::panned, this, [=, this](double share) { moveTo(m_from + share * m_share, m_share); });
    connect(m_plot, &PlotView::zoomed, this, [=, this](double around, double factor) {
        const double share = factor == 0 ? 1 : std::clamp(m_share / factor, 0.05, 1.0);
        moveTo(m_from + (factor == 0 ? 0 : m_plot->plot().across.placeOf(around)) * (m_share - share), share);
    });
}

void HistogramPage::useSummaries(std::span<const ValueSummary> summaries) {
    m_summaries.assign(summaries.begin(), summaries.end());
    draw();
}

void HistogramPage::draw() {
    std::vector<std::string> names;
    for (const BufferLayer layer : m_layers)
        names.push_back(layerName(layer).toStdString());
    m_plot->display(histogramPlot(m_summaries, names, m_from, m_share));
}

void HistogramPage::readBin(std::optional<QPointF> point) {
    QString text;
    if (point && !m_summaries.empty()) {
        const ValueSummary& summary = m_summaries.back();
        const double bin = std::floor((point->x() - summary.binStart) / drawnBinWidth(summary));
        const double start = summary.binStart + bin * summary.binWidth;
        if (bin >= 0 && bin < static_cast<double>(summary.bins.size()))
            text = tr("%1 from %2 up to %3")
                       .arg(toQt(counted(summary.bins[static_cast<std::size_t>(bin)], "value")),
                            toQt(shortNumber(start)), toQt(shortNumber(start + summary.binWidth)));
    }
    Q_EMIT read(text);
}

} // namespace kp::ui

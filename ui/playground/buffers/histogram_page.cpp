#include "ui/playground/buffers/histogram_page.h"

#include "core/base/text.h"
#include "ui/kit/plots/plot_view.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/theme.h"
#include "ui/kit/widgets/surface.h"
#include <QBoxLayout>
#include <cmath>

namespace kp::ui {

namespace {

/// A buffer of one value has a bin without width.
double widthOf(const ValueSummary& summary) {
    return summary.binWidth > 0 ? summary.binWidth : std::max(std::abs(summary.binStart) / 64, 1.0 / 64);
}

} // namespace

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
    std::vector<double> ends;
    for (const ValueSummary& summary : m_summaries) {
        const auto bins = static_cast<double>(summary.bins.size());
        const double margin = std::max(0.0, 12 - bins) / 2; // Few bins would otherwise be drawn as slabs.
        if (bins > 0)
            ends.insert(ends.end(), {summary.binStart - margin * widthOf(summary),
                                     summary.binStart + (bins + margin) * widthOf(summary)});
    }
    if (ends.empty() || m_summaries.size() != m_layers.size())
        return m_plot->display({});
    const Scale whole = Scale::around(std::ranges::min(ends), std::ranges::max(ends));
    Plot plot{{whole.valueAt(m_from), whole.valueAt(m_from + m_share)}, {.isWhole = true}};
    for (std::size_t index = 0; index < m_summaries.size(); ++index) {
        const ValueSummary& summary = m_summaries[index];
        const bool isLast = index + 1 == m_summaries.size();
        const bool isPair = m_summaries.size() > 1;
        Trace bars{Trace::Kind::Area,
                   [=] { return translucent(isLast ? theme().accent : theme().heat, isPair ? 0.55F : 0.8F); },
                   {},
                   isPair ? layerName(m_layers[index]) : QString()};
        const double width = widthOf(summary);
        for (std::size_t bin = 0; bin < summary.bins.size(); ++bin) {
            const double left = summary.binStart + (static_cast<double>(bin) + 0.06) * width;
            const double right = left + 0.88 * width;
            const auto top = static_cast<double>(summary.bins[bin]);
            bars.points << QPointF(left, 0) << QPointF(left, top) << QPointF(right, top) << QPointF(right, 0);
            bars.floor << QPointF(left, 0) << QPointF(right, 0);
            if (right >= plot.across.low && left <= plot.across.high)
                plot.up.high = std::max(plot.up.high, 1.06 * top);
        }
        plot.traces.push_back(std::move(bars));
    }
    m_plot->display(std::move(plot));
}

void HistogramPage::readBin(std::optional<QPointF> point) {
    QString text;
    if (point && !m_summaries.empty()) {
        const ValueSummary& summary = m_summaries.back();
        const double bin = std::floor((point->x() - summary.binStart) / widthOf(summary));
        const double start = summary.binStart + bin * summary.binWidth;
        if (bin >= 0 && bin < static_cast<double>(summary.bins.size()))
            text = tr("%1 from %2 up to %3")
                       .arg(toQt(counted(summary.bins[static_cast<std::size_t>(bin)], "value")), shortNumber(start),
                            shortNumber(start + summary.binWidth));
    }
    Q_EMIT read(text);
}

} // namespace kp::ui

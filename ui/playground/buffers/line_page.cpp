#include "ui/playground/buffers/line_page.h"

#include "core/report/result_plots.h"
#include "ui/kit/widgets/plot_view.h"
#include "ui/kit/widgets/surface.h"
#include <QBoxLayout>
#include <cmath>

namespace kp::ui {

LinePage::LinePage(BufferSource& source) : BufferPage(source), m_plot(new PlotView(tr("Buffer plot"))) {
    makeColumn(this, 0, padding(space::small, 0))->addWidget(m_plot);
    connect(m_plot, &PlotView::resized, this, &LinePage::refetch);
    connect(m_plot, &PlotView::panned, this, [this](double share) { moveTo(m_first + share * m_count, m_count); });
    connect(m_plot, &PlotView::zoomed, this, [this](double around, double factor) {
        if (factor == 0)
            return moveTo(0, static_cast<double>(m_layout.cells));
        constexpr double fewestShown = 8;
        const double count = std::max(m_count / factor, fewestShown);
        moveTo(around - (around - m_first) * count / m_count, count);
    });
    connect(m_plot, &PlotView::pointed, this, [this](std::optional<QPointF> point) {
        readCell(m_shown, m_layout,
                 point ? std::optional<std::uint64_t>(std::llround(std::max(point->x(), 0.0))) : std::nullopt);
    });
}

void LinePage::display(const ShownBuffer& shown) {
    m_shown = shown;
    const PictureLayout former = std::exchange(m_layout, shown.cells(shown.spec.elementCount()));
    if (former.cells != m_layout.cells)
        return moveTo(0, static_cast<double>(m_layout.cells));
    refetch();
}

void LinePage::reveal(std::uint64_t element) {
    constexpr double nearby = 64;
    moveTo(static_cast<double>(element) - nearby / 2, nearby);
    readCell(m_shown, m_layout, element);
}

void LinePage::moveTo(double first, double count) {
    const auto cells = static_cast<double>(m_layout.cells);
    m_count = std::min(count, cells);
    m_first = std::clamp(first, 0.0, cells - m_count);
    refetch();
}

void LinePage::refetch() {
    const std::stop_token request = m_request.renew();
    if (m_layout.cells == 0 || m_layout.lanes.empty())
        return m_plot->display({});
    Viewport viewport{.left = static_cast<std::uint64_t>(m_first), .height = 1, .pixelsDown = 1, .wantsRange = true};
    viewport.width = std::min<std::uint64_t>(std::llround(m_count), m_layout.cells - viewport.left);
    viewport.pixelsAcross =
        static_cast<std::uint32_t>(std::min<std::uint64_t>(viewport.width, m_plot->plotWidth() / 2));
    const auto curves = std::make_shared<std::vector<ValueCurve>>();
    for (const BufferLayer layer : m_shown.layers)
        curves->push_back({{}, PlotColor::Heat, m_shown.layers.size() > 1 ? layerName(layer).toStdString() : ""});
    curves->back().color = PlotColor::Accent;
    for (std::size_t index = 0; index < curves->size(); ++index) {
        fetch({m_shown.index, m_shown.layers[index], m_layout}, viewport, request,
              [=, this](std::vector<double> values) {
                  (*curves)[index].ranges = std::move(values);
                  if (!curves->back().ranges.empty())
                      m_plot->display(valuesPlot(viewport, *curves));
              });
    }
}

} // namespace kp::ui

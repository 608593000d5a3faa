#include "ui/playground/buffers/line_page.h"

#include "ui/kit/plots/color_map.h"
#include "ui/kit/plots/plot_view.h"
#include "ui/kit/theme/theme.h"
#include "ui/kit/widgets/surface.h"
#include <QBoxLayout>
#include <cmath>

namespace kp::ui {

namespace {

constexpr double fewestShown = 8;
constexpr qsizetype mostDots = 100;

struct Curve {
    QList<QPointF> lowest, highest, usual;
    QList<QPointF> nans, infinities;
};

Curve curveOf(const Viewport& viewport, std::span<const double> values) {
    Curve curve;
    const double perPixel = static_cast<double>(viewport.width) / viewport.pixelsAcross;
    for (std::size_t pixel = 0; pixel < values.size() / 3; ++pixel) {
        const double x = static_cast<double>(viewport.left) + (static_cast<double>(pixel) + 0.5) * perPixel - 0.5;
        const std::span own = values.subspan(3 * pixel, 3);
        if (!std::isfinite(own[2]))
            (std::isnan(own[2]) ? curve.nans : curve.infinities) << QPointF(x, 0);
        if (own[0] > own[1])
            continue;
        curve.lowest << QPointF(x, own[0]);
        curve.highest << QPointF(x, own[1]);
        curve.usual << QPointF(x, std::isfinite(own[2]) ? own[2] : own[0] / 2 + own[1] / 2);
    }
    return curve;
}

} // namespace

LinePage::LinePage(BufferSource& source) : BufferPage(source), m_plot(new PlotView(tr("Buffer plot"))) {
    makeColumn(this, 0, padding(space::small, 0))->addWidget(m_plot);
    connect(m_plot, &PlotView::resized, this, &LinePage::refetch);
    connect(m_plot, &PlotView::panned, this, [this](double share) { moveTo(m_first + share * m_count, m_count); });
    connect(m_plot, &PlotView::zoomed, this, [this](double around, double factor) {
        if (factor == 0)
            return moveTo(0, static_cast<double>(m_layout.cells));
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
    const auto layers = std::make_shared<std::vector<std::vector<double>>>(m_shown.layers.size());
    for (std::size_t index = 0; index < layers->size(); ++index) {
        fetch({m_shown.index, m_shown.layers[index], m_layout}, viewport, request,
              [=, this](std::vector<double> values) {
                  (*layers)[index] = std::move(values);
                  if (!layers->back().empty())
                      draw(viewport, *layers);
              });
    }
}

void LinePage::draw(const Viewport& viewport, std::span<const std::vector<double>> layers) {
    using enum Trace::Kind;
    Plot plot;
    std::vector<double> extremes;
    Trace nans{Dots, [] { return QColor(nanColor); }, {}, tr("NaN")};
    Trace infinities{Dots, [] { return QColor(infinityColor); }, {}, tr("Infinity")};
    for (std::size_t index = 0; index < layers.size(); ++index) {
        const Curve curve = curveOf(viewport, layers[index]);
        const bool isLast = index + 1 == layers.size();
        const auto color = [isLast] { return isLast ? theme().accent : theme().heat; };
        if (viewport.pixelsAcross < viewport.width)
            plot.traces.push_back(
                {Area, [color] { return translucent(color(), 0.25F); }, curve.highest, {}, curve.lowest});
        plot.traces.push_back(
            {Line, color, curve.usual, layers.size() > 1 ? layerName(m_shown.layers[index]) : QString(), {}, 1});
        if (viewport.width <= mostDots)
            plot.traces.push_back({Dots, color, curve.usual, {}, {}, isLast ? 6.0 : 10.0});
        for (const QPointF& point : curve.lowest + curve.highest)
            extremes.push_back(point.y());
        nans.points += curve.nans;
        infinities.points += curve.infinities;
    }
    plot.up = extremes.empty() ? Scale() : Scale::around(std::ranges::min(extremes), std::ranges::max(extremes));
    const auto left = static_cast<double>(viewport.left);
    plot.across = {.low = left - 0.5, .high = left + static_cast<double>(viewport.width) - 0.5, .isWhole = true};
    for (Trace* marks : {&nans, &infinities}) {
        for (QPointF& point : marks->points)
            point.setY(plot.up.valueAt(0.97));
        plot.traces.push_back(*marks);
    }
    m_plot->display(std::move(plot));
}

} // namespace kp::ui

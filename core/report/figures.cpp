#include "core/report/figures.h"

#include "core/base/text.h"
#include "core/data/color_map.h"
#include "core/data/files/image.h"
#include "core/report/result_plots.h"

#include <openssl/evp.h>

#include <cmath>

namespace kp {

namespace {

constexpr std::uint32_t plotWidth = 480;
constexpr double plotHeight = 160;
constexpr std::uint64_t mostPixels = 512;

/// The style sheet has a class for each colour. The page's plots have no legend and no titles on their axes.
Html svgOf(const Plot& plot, const std::string& description) {
    const auto x = [&](double value) { return plotWidth * std::clamp(plot.across.placeOf(value), 0.0, 1.0); };
    const auto y = [&](double value) { return plotHeight * (1 - std::clamp(plot.up.placeOf(value), 0.0, 1.0)); };
    Html shapes;
    for (const double tick : plot.up.ticksFor(4))
        shapes.add(R"(<path d="M0 {0:.1f}H480"/><text x="-6" y="{0:.1f}" dy="4" text-anchor="end">{1}</text>)", y(tick),
                   plot.up.format(tick));
    for (const double tick : plot.across.ticksFor(5))
        shapes.add(R"(<text x="{:.1f}" y="178" text-anchor="middle">{}</text>)", x(tick), plot.across.format(tick));
    for (const Trace& trace : plot.traces) {
        std::vector<PlotPoint> outline = trace.points;
        outline.insert(outline.end(), trace.floor.rbegin(), trace.floor.rend());
        const bool isDots = trace.kind == Trace::Kind::Dots;
        Html points;
        for (const PlotPoint& point : outline)
            points.add(isDots ? R"(<circle cx="{:.1f}" cy="{:.1f}" r="3"/>)" : "{:.1f},{:.1f} ", x(point.x),
                       y(point.y));
        if (!isDots)
            points = Html::of(R"(<{} points="{}"/>)", trace.kind == Trace::Kind::Area ? "polygon" : "polyline", points);
        constexpr std::array classes{"accent", "heat", "good", "text", "danger", "info", "nan", "infinity"};
        if (!outline.empty())
            shapes.add(R"(<g class="{}{}" opacity="{}">{}</g>)", classes.at(static_cast<std::size_t>(trace.color)),
                       trace.kind == Trace::Kind::Dashes ? " dashes" : "", trace.opacity, points);
    }
    return Html::of(R"(<svg viewBox="-90 -10 600 196" role="img" aria-label="{}"><path d="M0 160H480"/>{}</svg>)",
                    description, shapes);
}

Html linePlot(RunFlow& flow, BufferView view, const std::stop_token& stop) {
    const std::uint64_t cells = view.layout.columns = view.layout.cells;
    const auto pixels = static_cast<std::uint32_t>(std::min<std::uint64_t>(cells, plotWidth / 2));
    const Viewport viewport{0, 0, cells, 1, pixels, 1, true, true};
    const std::vector<double> values = flow.thumbnail(view, viewport, stop);
    std::vector<ValueCurve> lanes;
    while (lanes.size() < view.layout.lanes.size())
        lanes.push_back({.color = PlotColor{lanes.size() % 4}});
    for (std::size_t index = 0; index < values.size(); ++index)
        lanes[index / 3 % lanes.size()].ranges.push_back(values[index]);
    return svgOf(valuesPlot(viewport, lanes), "The values by their index");
}

Html picture(RunFlow& flow, const BufferView& view, const ValueSummary& summary, const std::stop_token& stop) {
    const PictureLayout& layout = view.layout;
    const std::uint64_t shrink = (std::max(layout.columns, layout.rows()) + mostPixels - 1) / mostPixels;
    Image image{static_cast<std::uint32_t>(std::max<std::uint64_t>(1, layout.columns / shrink)),
                static_cast<std::uint32_t>(std::max<std::uint64_t>(1, layout.rows() / shrink)), 3};
    const std::vector<double> values =
        flow.thumbnail(view, {0, 0, layout.columns, layout.rows(), image.width, image.height}, stop);
    const Shades shades = Shades::of(layout.lanes.front().scalar, summary.lowest, summary.highest);
    const ColorMap map = ColorMap::rising(summary.lowest, summary.highest);
    for (std::size_t first = 0; first < values.size(); first += layout.lanes.size()) {
        const auto lanes = std::span(values).subspan(first, layout.lanes.size());
        const auto odd = std::ranges::find_if(lanes, [](double value) { return !std::isfinite(value); });
        const std::uint32_t color = odd != lanes.end()  ? map.colorOf(*odd)
                                    : lanes.size() >= 3 ? colorOfLanes(lanes, shades)
                                                        : map.colorOf(lanes[0]);
        for (const unsigned shift : {16U, 8U, 0U})
            image.pixels.push_back(static_cast<std::uint8_t>(color >> shift));
    }
    const Bytes png = encodePng(image);
    Bytes base64(png.size() / 3 * 4 + 5);
    const auto length =
        static_cast<std::size_t>(EVP_EncodeBlock(base64.data(), png.data(), static_cast<int>(png.size())));
    return Html::of(R"(<img alt="The values as a picture" src="data:image/png;base64,{}">)",
                    std::string_view(reinterpret_cast<const char*>(base64.data()), length));
}

} // namespace

Html bufferFigure(RunFlow& flow, const BufferSpec& buffer, std::size_t index, const std::stop_token& stop) {
    if (buffer.elementCount() == 0 || buffer.element.lanes.empty())
        return {};
    const BufferView view{index, BufferLayer::After, PictureLayout::ofPixels(buffer)};
    const ValueSummary summary = flow.summarize(view, 1, stop);
    std::string facts = summary.finite == 0 ? "no finite value"
                                            : fmt::format("from {:.6g} to {:.6g}, mean {:.6g}", summary.lowest,
                                                          summary.highest, summary.mean);
    if (summary.nans + summary.infinities > 0)
        facts += fmt::format("; {} and {}", counted(summary.nans, "NaN"),
                             counted(summary.infinities, "infinity", "infinities"));
    Html drawing;
    if (view.layout.cells > 1)
        drawing = buffer.shape.size() > 1 ? picture(flow, view, summary, stop) : linePlot(flow, view, stop);
    return Html::of("<figure>{}<figcaption><b>{}</b> <code>{}</code> {}</figcaption></figure>", drawing, buffer.name,
                    buffer.description(), facts);
}

Html timesFigure(std::span<const double> samplesUs) {
    const Plot plot = timesPlot(samplesUs);
    return Html::of("<figure>{}<figcaption><b>Times</b> of {}. {}</figcaption></figure>",
                    svgOf(plot, "A histogram of the times"), counted(samplesUs.size(), "sample"), plot.caption);
}

} // namespace kp

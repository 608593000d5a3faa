#include "core/report/figures.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/data/files/image.h"
#include "core/data/rising_colors.h"

#include <openssl/evp.h>

#include <cmath>

namespace kp {

namespace {

constexpr std::uint32_t plotWidth = 480;
constexpr double plotHeight = 160;
constexpr std::uint64_t mostPixels = 512;

double placeIn(double value, double lowest, double highest) {
    return highest > lowest ? std::clamp((value / 2 - lowest / 2) / (highest / 2 - lowest / 2), 0.0, 1.0) : 0.5;
}

Html plot(const Html& shapes, const std::string& description, const std::array<std::string, 4>& topBottomLeftRight) {
    const auto& [top, bottom, left, right] = topBottomLeftRight;
    return Html::of(
        R"(<svg viewBox="-90 -10 580 196" role="img" aria-label="{}"><path class="axis" d="M0 0V160H480"/>{}<text x="-6" y="8" text-anchor="end">{}</text>)"
        R"(<text x="-6" y="160" text-anchor="end">{}</text><text y="178">{}</text><text x="480" y="178" text-anchor="end">{}</text></svg>)",
        description, shapes, top, bottom, left, right);
}

/// Each column of pixels spans the lowest to the highest of its elements, so that no peak is lost.
Html linePlot(RunFlow& flow, BufferView view, const ValueSummary& summary, const std::stop_token& stop) {
    const std::uint64_t cells = view.layout.columns = view.layout.cells;
    const auto pixels = static_cast<std::uint32_t>(std::min<std::uint64_t>(cells, plotWidth));
    const std::vector<double> values = flow.thumbnail(view, {0, 0, cells, 1, pixels, 1, true, true}, stop);
    const std::size_t lanes = view.layout.lanes.size();
    Html shapes;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
        Html points;
        for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
            const double x = pixels > 1 ? static_cast<double>(pixel) * plotWidth / (pixels - 1) : 0;
            const auto range = std::span(values).subspan(3 * (pixel * lanes + lane), 3);
            if (!std::isfinite(range[2]))
                shapes.add(R"(<path class="bad" d="M{:.1f} 0v160"/>)", x);
            for (const double value : range.first(range[0] <= range[1] ? 2 : 0))
                points.add("{:.1f},{:.1f} ", x, plotHeight * (1 - placeIn(value, summary.lowest, summary.highest)));
        }
        shapes.add(R"(<polyline class="lane{}" points="{}"/>)", lane, points);
    }
    return plot(
        shapes, "The values by their index",
        {fmt::format("{:.4g}", summary.highest), fmt::format("{:.4g}", summary.lowest), "0", groupDigits(cells - 1)});
}

void appendColor(std::span<const double> lanes, const ValueSummary& summary, const Shades& shades, Bytes& pixels) {
    const auto odd = std::ranges::find_if(lanes, [](double value) { return !std::isfinite(value); });
    const double stop = placeIn(lanes[0], summary.lowest, summary.highest) * (risingColors.size() - 1);
    const std::size_t below =
        odd != lanes.end() ? 0 : std::min(static_cast<std::size_t>(stop), risingColors.size() - 2);
    for (unsigned channel = 0; channel < 3; ++channel) {
        const auto of = [&](std::uint32_t color) { return static_cast<double>((color >> (16 - 8 * channel)) & 0xFFU); };
        double level = 0;
        if (odd != lanes.end())
            level = of(std::isnan(*odd) ? nanColor : infinityColor);
        else if (lanes.size() >= 3)
            level = 255 * placeIn(lanes[channel], shades.black, shades.white);
        else
            level = std::lerp(of(risingColors[below]), of(risingColors[below + 1]), stop - static_cast<double>(below));
        pixels.push_back(static_cast<std::uint8_t>(std::lround(level)));
    }
}

Html picture(RunFlow& flow, const BufferView& view, const ValueSummary& summary, const std::stop_token& stop) {
    const PictureLayout& layout = view.layout;
    const std::uint64_t shrink = (std::max(layout.columns, layout.rows()) + mostPixels - 1) / mostPixels;
    Image image{static_cast<std::uint32_t>(std::max<std::uint64_t>(1, layout.columns / shrink)),
                static_cast<std::uint32_t>(std::max<std::uint64_t>(1, layout.rows() / shrink)), 3};
    const std::vector<double> values =
        flow.thumbnail(view, {0, 0, layout.columns, layout.rows(), image.width, image.height}, stop);
    const Shades shades = Shades::of(layout.lanes.front().scalar, summary.lowest, summary.highest);
    for (std::size_t first = 0; first < values.size(); first += layout.lanes.size())
        appendColor(std::span(values).subspan(first, layout.lanes.size()), summary, shades, image.pixels);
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
        drawing = buffer.shape.size() > 1 ? picture(flow, view, summary, stop) : linePlot(flow, view, summary, stop);
    return Html::of("<figure>{}<figcaption><b>{}</b> <code>{}</code> {}</figcaption></figure>", drawing, buffer.name,
                    buffer.description(), facts);
}

Html timesFigure(std::span<const double> samplesUs) {
    constexpr std::size_t binCount = 40;
    std::vector<double> sorted(samplesUs.begin(), samplesUs.end());
    std::ranges::sort(sorted);
    const double highest = sorted[(sorted.size() - 1) * 99 / 100]; // The last bin takes the stragglers.
    std::array<std::uint64_t, binCount> bins{};
    for (const double sample : sorted)
        ++bins[std::min(binCount - 1, static_cast<std::size_t>(placeIn(sample, sorted.front(), highest) * binCount))];
    const std::uint64_t tallest = std::ranges::max(bins);
    Html bars;
    for (std::size_t bin = 0; bin < binCount; ++bin) {
        const double height = plotHeight * static_cast<double>(bins[bin]) / static_cast<double>(tallest);
        bars.add(R"(<rect x="{}" y="{:.1f}" width="10" height="{:.1f}"/>)", 2 + bin * plotWidth / binCount,
                 plotHeight - height, height);
    }
    return Html::of("<figure>{}<figcaption><b>Times</b> of {}</figcaption></figure>",
                    plot(bars, "A histogram of the times",
                         {groupDigits(tallest), "0", formatMicroseconds(sorted.front()), formatMicroseconds(highest)}),
                    counted(sorted.size(), "sample"));
}

} // namespace kp

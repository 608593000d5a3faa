#include "core/report/result_plots.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/device/statistics.h"
#include "core/predict/prediction.h"

namespace kp {
namespace {

void addBar(Trace& bars, double left, double width, double height) {
    const double gap = 0.07 * width;
    const double right = left + width;
    bars.points.insert(bars.points.end(),
                       {{left + gap, 0}, {left + gap, height}, {right - gap, height}, {right - gap, 0}});
}

/// The room to leave at each end, in bins. Few bins would otherwise be drawn as slabs.
double marginFor(std::size_t bins, double fewestAcross) {
    return std::max(0.0, fewestAcross - static_cast<double>(bins)) / 2;
}

} // namespace

Plot timesPlot(std::span<const double> samplesUs) {
    constexpr std::size_t mostBins = 40;
    const Histogram histogram = makeHistogram(samplesUs, mostBins);
    const double medianUs = summarize(samplesUs).median;
    const std::string unit = durationQuantity(medianUs).unit;
    const double scale = unit == "s" ? 1e-6 : (unit == "ms" ? 1e-3 : 1);
    const double width = std::max({histogram.binWidth, medianUs * 1e-6, 1e-6}) * scale;
    const double margin = width * std::max(1.0, marginFor(histogram.counts.size(), 20));
    Trace bars{.kind = Trace::Kind::Area, .opacity = 0.8F};
    double left = histogram.start * scale;
    for (const std::size_t count : histogram.counts)
        addBar(bars, std::exchange(left, left + width), width, static_cast<double>(count));

    const double top = 1.06 * static_cast<double>(std::ranges::max(histogram.counts));
    Plot plot{{histogram.start * scale - margin, left + margin},
              {.high = top, .isWhole = true},
              {bars, {Trace::Kind::Dashes, PlotColor::Text, {{medianUs * scale, 0}, {medianUs * scale, top}}, {}, 1}},
              "Launches by duration, in " + unit};
    constexpr int mostTicks = 6;
    const double step = roundStep((plot.across.high - plot.across.low) / mostTicks);
    plot.across.ticks = plot.across.ticksFor(mostTicks);
    plot.across.format = [decimals = std::max(0, static_cast<int>(std::ceil(-std::log10(step) - 1e-9)))](double time) {
        return fmt::format("{:.{}f}", time, decimals);
    };
    if (histogram.outliers > 0)
        plot.caption += fmt::format(" ({} slower, not shown)", groupDigits(histogram.outliers));
    return plot;
}

Plot rooflinePlot(const std::optional<Roofline>& placed) {
    using enum Trace::Kind;
    if (!placed)
        return {.caption = "A roofline needs the bytes that a launch moves."};
    const Roofline& roofline = *placed;
    const Roof& bandwidth = roofline.bandwidth;
    const Roof& compute = roofline.compute;
    const double ridge = compute.rate / bandwidth.rate;
    const double intensity = roofline.intensity().value_or(ridge);
    const double left = std::min(intensity / 4, ridge / 200);
    const double right = std::max(intensity * 4, ridge * 20);
    const double moved = roofline.bytesPerSecond;
    const char* name = roofline.isPredicted ? "predicted" : "this run";
    Plot plot{{.low = left, .high = right, .isLogarithmic = true, .title = "FLOP a byte"},
              Scale::around(left * std::min(moved, bandwidth.rate),
                            std::max(compute.rate, roofline.flopsPerSecond.value_or(0)), true),
              {{Line, seriesColor(1), {{left, left * bandwidth.rate}, {ridge, compute.rate}}, bandwidth.name, 2},
               {Line, seriesColor(2), {{ridge, compute.rate}, {right, compute.rate}}, compute.name, 2}},
              roofline.describe()};
    plot.up.format = [](double rate) {
        return replaceAll(replaceAll(rateQuantity(rate, "FLOP/s").text(), ".00 ", " "), ".0 ", " ");
    };
    if (roofline.flopsPerSecond)
        plot.traces.push_back({Dots, PlotColor::Text, {{intensity, *roofline.flopsPerSecond}}, name, 11});
    else // It lies somewhere on the line of its bandwidth.
        plot.traces.push_back({Dashes, PlotColor::Text, {{left, left * moved}, {ridge, ridge * moved}}, name});
    return plot;
}

std::optional<RecordedPrediction> latestPrediction(std::span<const RunRecord> records) {
    const auto latest =
        std::ranges::find_if(records, [](const RunRecord& each) { return each.prediction.has_value(); });
    return latest == records.end() ? std::nullopt : latest->prediction;
}

std::vector<RunRecord> plottedRuns(std::span<const RunRecord> records) {
    const auto isTimed = [](const RunRecord& each) { return each.timing.has_value(); };
    std::vector<RunRecord> runs(records.rbegin(), records.rend());
    if (std::ranges::any_of(records, isTimed)) {
        std::erase_if(runs, std::not_fn(isTimed));
    } else if (const std::optional<RecordedPrediction> latest = latestPrediction(records)) {
        const RecordedPrediction& like = *latest;
        std::erase_if(runs, [&](const RunRecord& each) {
            return !each.prediction || each.prediction->gpu != like.gpu || each.prediction->sizes != like.sizes;
        });
    }
    return runs;
}

Plot historyPlot(std::span<const RunRecord> records, std::optional<std::int64_t> selected) {
    using enum Trace::Kind;
    constexpr std::size_t mostDots = 80;
    const std::vector<RunRecord> runs = plottedRuns(records);
    const bool isTimed = !runs.empty() && (runs.front().timing || runs.front().prediction);
    std::vector<std::int64_t> ids;
    std::vector<Trace> lines;
    Trace wrong{Dots, PlotColor::Danger, {}, "wrong"};
    Trace chosen{Dots, PlotColor::Text, {}, {}, 18, 0.3F};
    double lowest = std::numeric_limits<double>::max();
    double highest = 1e-3;
    for (const RunRecord& run : runs) {
        const double timeUs = run.timing ? run.timing->medianUs : run.prediction.value_or(RecordedPrediction()).timeUs;
        const PlotPoint point{static_cast<double>(ids.size()),
                              isTimed ? std::max(timeUs, 1e-3) : run.resources.registers};
        ids.push_back(run.id);
        lowest = std::min(lowest, point.y);
        highest = std::max(highest, point.y);
        auto line = std::ranges::find(lines, run.kernel, &Trace::name);
        if (line == lines.end())
            line = lines.insert(line,
                                {Line, lines.empty() ? PlotColor::Accent : seriesColor(lines.size()), {}, run.kernel});
        line->points.push_back(point);
        if (run.verdict == RunVerdict::Wrong || run.verdict == RunVerdict::Failed)
            wrong.points.push_back(point);
        if (run.id == selected)
            chosen.points.push_back(point);
    }
    const auto count = static_cast<double>(runs.size());
    Plot plot{{.low = -0.5, .high = std::max(count, 1.0) - 0.5, .isWhole = true, .title = "Run"},
              isTimed && highest > 30 * lowest ? Scale::around(lowest, highest, true)
                                               : Scale{.high = 1.12 * highest, .isWhole = !isTimed},
              {chosen}};
    plot.across.format = [ids, count](double place) {
        return place < count ? std::to_string(ids[static_cast<std::size_t>(place)]) : "";
    };
    if (isTimed && !runs.front().timing)
        plot.up.title = runs.front().prediction.value().gpu + ", predicted";
    if (isTimed)
        plot.up.format = [](double microseconds) { return microseconds > 0 ? formatMicroseconds(microseconds) : "0"; };
    else
        plot.up.title = "Registers";
    for (Trace& line : lines) {
        if (lines.size() == 1)
            line.name.clear();
        plot.traces.push_back(line);
        if (runs.size() <= mostDots || line.points.size() == 1)
            plot.traces.push_back({Dots, line.color, line.points});
    }
    plot.traces.push_back(wrong);
    return plot;
}

Plot occupancyPlot(OccupancyAxis axis, const OccupancyInput& input, std::optional<std::uint32_t> mark) {
    using enum Trace::Kind;
    const auto percent = [&](std::uint32_t warps) { return 100.0 * warps / input.architecture.warps; };
    std::vector<PlotPoint> outline;
    double last = 0;
    for (const OccupancyStep& step : occupancyCurve(axis, input)) {
        outline.push_back({std::exchange(last, step.last), percent(step.warps)});
        outline.push_back({last, percent(step.warps)});
    }
    Plot plot{{.low = -0.05 * last, .high = 1.05 * last, .isBinary = true},
              {.high = 108, .ticks = {0, 25, 50, 75, 100}},
              {{Area, PlotColor::Accent, outline, {}, 0, 0.18F, {{0, 0}, {last, 0}}},
               {Line, PlotColor::Accent, outline, {}, 2}}};
    plot.across.format = [unit = axis == OccupancyAxis::SharedMemory ? 1024 : 1](double value) {
        return fmt::format("{:.0f}", value / unit);
    };
    plot.up.format = [](double value) { return shortNumber(value) + '%'; };
    const auto addMark = [&](const OccupancyInput& marked, PlotColor color) {
        const Occupancy occupancy = occupancyOf(marked);
        constexpr double lowestMark = 6; // Below it, the axis would cut the dot.
        const PlotPoint point{std::min(last, static_cast<double>(valueOn(axis, marked))),
                              std::max(lowestMark, percent(occupancy.warps))};
        plot.traces.push_back({Dashes, color, {{point.x, 0}, point}, {}, 1, 0.55F});
        plot.traces.push_back({Dots, occupancy.blocks == 0 ? PlotColor::Danger : color, {point}});
    };
    addMark(input, PlotColor::Text);
    if (mark)
        addMark(withValue(axis, *mark, input), PlotColor::Info);
    return plot;
}

Plot valuesPlot(const Viewport& viewport, std::span<const ValueCurve> curves) {
    using enum Trace::Kind;
    constexpr std::uint64_t mostDots = 100;
    const auto left = static_cast<double>(viewport.left);
    const double perPixel = static_cast<double>(viewport.width) / viewport.pixelsAcross;
    Plot plot{{.low = left - 0.5, .high = left + static_cast<double>(viewport.width) - 0.5, .isWhole = true}};
    std::vector<double> extremes;
    Trace nans{Dots, PlotColor::NaN, {}, "NaN"};
    Trace infinities{Dots, PlotColor::Infinity, {}, "Infinity"};
    for (const ValueCurve& curve : curves) {
        Trace band{.kind = Area, .color = curve.color, .opacity = 0.25F};
        Trace line{Line, curve.color, {}, curve.name, 1};
        for (std::size_t pixel = 0; pixel < curve.ranges.size() / 3; ++pixel) {
            const double x = left + (static_cast<double>(pixel) + 0.5) * perPixel - 0.5;
            const double lowest = curve.ranges[3 * pixel];
            const double highest = curve.ranges[3 * pixel + 1];
            const double usual = curve.ranges[3 * pixel + 2];
            if (!std::isfinite(usual))
                (std::isnan(usual) ? nans : infinities).points.push_back({x});
            if (lowest > highest)
                continue;
            band.floor.push_back({x, lowest});
            band.points.push_back({x, highest});
            line.points.push_back({x, std::isfinite(usual) ? usual : lowest / 2 + highest / 2});
            extremes.insert(extremes.end(), {lowest, highest});
        }
        if (viewport.pixelsAcross < viewport.width)
            plot.traces.push_back(band);
        plot.traces.push_back(line);
        if (viewport.width <= mostDots)
            plot.traces.push_back({Dots, curve.color, line.points, {}, &curve == &curves.back() ? 6.0 : 10.0});
    }
    plot.up = extremes.empty() ? Scale() : Scale::around(std::ranges::min(extremes), std::ranges::max(extremes));
    for (Trace* marks : {&nans, &infinities}) {
        for (PlotPoint& point : marks->points)
            point.y = plot.up.valueAt(0.97);
        plot.traces.push_back(*marks);
    }
    return plot;
}

double drawnBinWidth(const ValueSummary& summary) {
    return summary.binWidth > 0 ? summary.binWidth : std::max(std::abs(summary.binStart) / 64, 1.0 / 64);
}

Plot histogramPlot(std::span<const ValueSummary> summaries, std::span<const std::string> names, double from,
                   double share) {
    std::vector<double> ends;
    for (const ValueSummary& summary : summaries) {
        const auto bins = static_cast<double>(summary.bins.size());
        const double margin = marginFor(summary.bins.size(), 12);
        if (bins > 0)
            ends.insert(ends.end(), {summary.binStart - margin * drawnBinWidth(summary),
                                     summary.binStart + (bins + margin) * drawnBinWidth(summary)});
    }
    if (ends.empty() || summaries.size() != names.size())
        return {};
    const Scale whole = Scale::around(std::ranges::min(ends), std::ranges::max(ends));
    Plot plot{{whole.valueAt(from), whole.valueAt(from + share)}, {.isWhole = true}};
    const bool isPair = summaries.size() > 1;
    for (const ValueSummary& summary : summaries) {
        Trace bars{.kind = Trace::Kind::Area,
                   .color = &summary == &summaries.back() ? PlotColor::Accent : PlotColor::Heat,
                   .name = isPair ? names[plot.traces.size()] : "",
                   .opacity = isPair ? 0.55F : 0.8F};
        const double width = drawnBinWidth(summary);
        for (std::size_t bin = 0; bin < summary.bins.size(); ++bin) {
            const double left = summary.binStart + static_cast<double>(bin) * width;
            const auto height = static_cast<double>(summary.bins[bin]);
            addBar(bars, left, width, height);
            if (left + width >= plot.across.low && left <= plot.across.high)
                plot.up.high = std::max(plot.up.high, 1.06 * height);
        }
        plot.traces.push_back(std::move(bars));
    }
    return plot;
}

} // namespace kp

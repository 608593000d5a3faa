#pragma once

#include "core/data/summary.h"
#include "core/data/thumbnail.h"
#include "core/device/occupancy.h"
#include "core/project/run_record.h"
#include "core/report/plot.h"
#include "core/run/roofline.h"

namespace kp {

/// How the timed launches were spread, with their median marked. There must be some.
Plot timesPlot(std::span<const double> samplesUs);

Plot rooflinePlot(const std::optional<Roofline>& placed);

/// The records have the latest first. Only predictions for the same GPU and sizes as this one are plotted.
std::optional<RecordedPrediction> latestPrediction(std::span<const RunRecord> records);

/// Of a history that has the latest first, those that historyPlot() shows at 0, 1, 2 and so on.
std::vector<RunRecord> plottedRuns(std::span<const RunRecord> records);
/// The time of each run, with a line for each kernel. Where nothing was timed, it shows the registers.
Plot historyPlot(std::span<const RunRecord> records, std::optional<std::int64_t> selected);

/// Per cent over threads, registers or bytes. The kernel's own point is marked, and so is `mark`.
Plot occupancyPlot(OccupancyAxis axis, const OccupancyInput& input, std::optional<std::uint32_t> mark);

/// One lane of a buffer, or one layer of it.
struct ValueCurve {
    std::vector<double> ranges; ///< A thumbnail with Viewport::wantsRange.
    PlotColor color = PlotColor::Accent;
    std::string name;
};

/// The values over their flat index. Where several share a pixel, a band spans the lowest to the highest.
Plot valuesPlot(const Viewport& viewport, std::span<const ValueCurve> curves);

/// A buffer of one value has a bin without width, which is drawn this wide.
double drawnBinWidth(const ValueSummary& summary);
/// One histogram, or two with their names. It shows a `share` of the whole range, from that share of it on.
Plot histogramPlot(std::span<const ValueSummary> summaries, std::span<const std::string> names, double from,
                   double share);

} // namespace kp

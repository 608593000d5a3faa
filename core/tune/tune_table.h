#pragma once

#include "core/report/plot.h"
#include "core/report/table.h"
#include "core/tune/tune_result.h"

namespace kp {

/// A figure that a sweep gives for each candidate. Less is better.
struct TuneFigure {
    std::string name;
    std::optional<double> (*of)(const Trial& trial);
    std::string (*format)(double value);
};

/// The time and the resources, or the simulator's counts. The first is the one that matters most.
std::vector<TuneFigure> figuresOf(const TuneResult& result);

/// The results as people read them: the swept values, the status, the figures and a remark.
std::vector<TableColumn> tuneColumns(const TuneResult& result);
TableRow tuneRow(const TuneResult& result, std::size_t trial);

/// Which figure a chart shows, and over which sweeps.
struct TuneAxes {
    TuneFigure figure;
    std::size_t across = 0;
    std::size_t down = 0;
};

/// The figure over one sweep, with a line for each value of another. Each point is the best of the rest.
Plot scalingPlot(const TuneResult& result, const TuneAxes& axes);

/// What the candidates were compared with, and a line for each winner.
std::string describeOutcome(const TuneResult& result);

} // namespace kp

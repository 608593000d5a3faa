#pragma once

#include "ui/kit/plots/plot_view.h"
#include "ui/playground/tune/tune_heat_map.h"

namespace kp::ui {

/// The figure over one sweep, with a line for each value of another. Each point is the best of the rest.
Plot scalingPlot(const TuneResult& result, const TuneAxes& axes);

} // namespace kp::ui

#include "ui/playground/tune/scaling_plot.h"

#include "ui/kit/qt_text.h"
#include "ui/kit/theme/theme.h"
#include <cmath>
#include <numeric>

namespace kp::ui {

namespace {

constexpr double wideSpan = 16;

Scale scaleFor(const std::vector<double>& values) {
    const auto [lowest, highest] = std::ranges::minmax(values);
    return Scale::around(lowest, highest, lowest > 0 && highest >= wideSpan * lowest);
}

/// The values themselves where they are numbers, and else their places in the list.
std::vector<double> positionsOf(const Sweep& sweep) {
    std::vector<double> positions;
    for (const std::string& value : sweep.values) {
        if (const auto number = numberIn(value); number && std::isfinite(number->toDouble()))
            positions.push_back(number->toDouble());
    }
    if (positions.size() != sweep.values.size()) {
        positions.resize(sweep.values.size());
        std::iota(positions.begin(), positions.end(), 0);
    }
    return positions;
}

} // namespace

Plot scalingPlot(const TuneResult& result, const TuneAxes& axes) {
    const Sweep& across = result.sweeps().at(axes.across);
    const Sweep& down = result.sweeps().at(axes.down);
    const std::vector<double> positions = positionsOf(across);
    std::map<std::uint32_t, std::map<double, double>> lines;
    for (const Trial& trial : result.trials) {
        if (const auto value = trial.status == TrialStatus::Ok ? axes.figure.of(trial) : std::nullopt) {
            double& best = lines[axes.down == axes.across ? 0 : trial.choice[axes.down]]
                               .try_emplace(positions[trial.choice[axes.across]], *value)
                               .first->second;
            best = std::min(best, *value);
        }
    }
    Plot plot{scaleFor(positions)};
    plot.across.title = toQt(across.name);
    plot.across.ticks = positions;
    std::ranges::sort(plot.across.ticks);
    plot.across.format = [positions, names = across.values](double position) {
        return toQt(names.at(std::ranges::find(positions, position) - positions.begin()));
    };
    std::vector<double> values;
    for (const auto& [place, points] : lines) {
        if (plot.traces.size() == 2 * theme().series.size())
            break;
        Trace line{Trace::Kind::Line, [index = plot.traces.size() / 2] { return theme().series.at(index); }};
        line.name = axes.down == axes.across ? QString() : toQt(fmt::format("{} = {}", down.name, down.values[place]));
        for (const auto& [position, value] : points) {
            line.points << QPointF(position, value);
            values.push_back(value);
        }
        plot.traces.insert(plot.traces.end(), {line, {Trace::Kind::Dots, line.color, line.points}});
    }
    plot.up = values.empty() ? Scale() : scaleFor(values);
    plot.up.low = plot.up.isLogarithmic ? plot.up.low : 0;
    plot.up.isWhole = result.isSimulated;
    plot.up.format = [format = axes.figure.format](double value) { return toQt(format(value)); };
    return plot;
}

} // namespace kp::ui

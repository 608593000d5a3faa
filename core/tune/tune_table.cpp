#include "core/tune/tune_table.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/predict/prediction.h"

#include <algorithm>
#include <numeric>

namespace kp {

namespace {

std::string formatCount(double value) {
    return groupDigits(static_cast<std::uint64_t>(value));
}

std::string formatSize(double value) {
    return formatBytes(static_cast<std::uint64_t>(value));
}

template <std::uint32_t KernelResources::*Member>
std::optional<double> resourceOf(const Trial& trial) {
    return trial.resources ? std::optional<double>((*trial.resources).*Member) : std::nullopt;
}

template <MemorySpace Space>
std::optional<double> trafficOf(const Trial& trial) {
    return trial.counts ? std::optional<double>(trial.counts->traffic(Space).actual) : std::nullopt;
}

std::optional<double> instructionsOf(const Trial& trial) {
    return trial.counts ? std::optional<double>(trial.counts->instructions) : std::nullopt;
}

Scale scaleFor(const std::vector<double>& values) {
    constexpr double wideSpan = 16;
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

/// Empty for a problem without predictions.
std::string adviceOn(const TuneResult& result, std::size_t problem) {
    const std::vector<std::size_t> nearest = result.worthMeasuring(problem);
    if (nearest.empty())
        return {};
    const PredictedTrial& fastest = result.trials[nearest.front()].predicted.value();
    if (!fastest.doubt.empty())
        return "Do not rely on the order. " + fastest.doubt;
    if (fastest.bound == Bound::Launch)
        return "At this size the launch itself takes most of the time, so the order says little. Predict at a larger "
               "one.";
    std::vector<std::string> configs;
    configs.reserve(nearest.size());
    for (const std::size_t trial : nearest)
        configs.push_back(describeConfig(result.configOf(result.trials[trial])));
    return fmt::format("Measure first on a GPU: {}.", join(configs, "; "));
}

} // namespace

std::vector<TuneFigure> figuresOf(const TuneResult& result) {
    const TuneFigure registers{"Registers", resourceOf<&KernelResources::registers>, formatCount};
    if (result.isSimulated) {
        std::vector<TuneFigure> figures{{"Instructions", instructionsOf, formatCount},
                                        {"Sectors", trafficOf<MemorySpace::Global>, formatCount},
                                        {"Wavefronts", trafficOf<MemorySpace::Shared>, formatCount},
                                        registers};
        if (!result.predictedFor.empty())
            figures.insert(figures.begin(),
                           {"Predicted", [](const Trial& trial) { return trial.predictedUs(); }, formatPredictedTime});
        return figures;
    }
    return {{"Time", [](const Trial& trial) { return trial.medianUs; }, formatMicroseconds},
            registers,
            {"Shared", resourceOf<&KernelResources::sharedBytes>, formatSize},
            {"Local", resourceOf<&KernelResources::localBytes>, formatSize}};
}

std::vector<TableColumn> tuneColumns(const TuneResult& result) {
    std::vector<TableColumn> columns;
    for (const Sweep& sweep : result.sweeps())
        columns.push_back({sweep.name, true});
    columns.push_back({"Status"});
    for (const TuneFigure& figure : figuresOf(result))
        columns.push_back({figure.name, true});
    columns.push_back({"Remark"});
    return columns;
}

TableRow tuneRow(const TuneResult& result, std::size_t trial) {
    const Trial& own = result.trials.at(trial);
    TableRow cells;
    std::ranges::transform(result.configOf(own), std::back_inserter(cells), &NamedText::text);
    cells.emplace_back(nameOf(own.status));
    for (const TuneFigure& figure : figuresOf(result)) {
        const std::optional<double> value = figure.of(own);
        cells.push_back(value ? figure.format(*value) : "");
    }
    cells.push_back(result.remarkOn(trial));
    return cells;
}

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
    plot.across.title = across.name;
    plot.across.ticks = positions;
    std::ranges::sort(plot.across.ticks);
    plot.across.format = [positions, names = across.values](double position) {
        return names.at(std::ranges::find(positions, position) - positions.begin());
    };
    std::vector<double> values;
    for (const auto& [place, points] : lines) {
        if (plot.traces.size() == 2 * seriesColors)
            break;
        Trace line{Trace::Kind::Line, seriesColor(plot.traces.size() / 2)};
        line.name = axes.down == axes.across ? "" : fmt::format("{} = {}", down.name, down.values[place]);
        for (const auto& [position, value] : points) {
            line.points.push_back({position, value});
            values.push_back(value);
        }
        plot.traces.insert(plot.traces.end(), {line, {Trace::Kind::Dots, line.color, line.points}});
    }
    plot.up = values.empty() ? Scale() : scaleFor(values);
    plot.up.low = plot.up.isLogarithmic ? plot.up.low : 0;
    plot.up.isWhole = axes.figure.format == formatCount;
    plot.up.format = axes.figure.format;
    return plot;
}

std::string describeOutcome(const TuneResult& result) {
    std::vector<std::string> references;
    for (const TunedProblem& problem : result.problems) {
        if (!problem.comparedWith.empty() && std::ranges::count(references, problem.comparedWith) == 0)
            references.push_back(problem.comparedWith);
    }
    std::vector<std::string> lines;
    if (!references.empty())
        lines.push_back(fmt::format("The results were compared with {}.", join(references, " or ")));
    if (!result.predictedFor.empty())
        lines.push_back(fmt::format("The times are predicted for {}, not measured.", result.predictedFor));
    if (!result.predictionProblem.empty())
        lines.push_back(fmt::format("{} prediction. {}", result.predictedFor.empty() ? "There is no" : "Some have no",
                                    result.predictionProblem));
    for (std::size_t problem = 0; problem < result.problems.size(); ++problem) {
        if (const std::string advice = adviceOn(result, problem); !advice.empty())
            lines.push_back(advice);
    }
    for (const TunedProblem& problem : result.problems) {
        if (!problem.best)
            continue;
        const Trial& best = result.trials[*problem.best];
        lines.push_back(fmt::format("Fastest: {}, in {}.", describeConfig(result.configOf(best)),
                                    formatMicroseconds(best.medianUs.value_or(0))));
    }
    return join(lines, "\n");
}

} // namespace kp

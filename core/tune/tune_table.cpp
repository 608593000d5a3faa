#include "core/tune/tune_table.h"

#include "core/base/text.h"
#include "core/base/units.h"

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

} // namespace

std::vector<TuneFigure> figuresOf(const TuneResult& result) {
    const TuneFigure registers{"Registers", resourceOf<&KernelResources::registers>, formatCount};
    if (result.isSimulated)
        return {{"Instructions", instructionsOf, formatCount},
                {"Sectors", trafficOf<MemorySpace::Global>, formatCount},
                {"Wavefronts", trafficOf<MemorySpace::Shared>, formatCount},
                registers};
    return {{"Time", [](const Trial& trial) { return trial.medianUs; }, formatMicroseconds},
            registers,
            {"Shared", resourceOf<&KernelResources::sharedBytes>, formatSize},
            {"Local", resourceOf<&KernelResources::localBytes>, formatSize}};
}

std::vector<std::string> TuneTable::headers() const {
    std::vector<std::string> cells;
    std::ranges::transform(m_result.sweeps(), std::back_inserter(cells), &Sweep::name);
    cells.emplace_back("Status");
    std::ranges::transform(m_figures, std::back_inserter(cells), &TuneFigure::name);
    cells.emplace_back("Remark");
    return cells;
}

std::vector<std::string> TuneTable::row(std::size_t trial) const {
    const Trial& own = m_result.trials.at(trial);
    std::vector<std::string> cells;
    std::ranges::transform(m_result.configOf(own), std::back_inserter(cells), &NamedText::text);
    cells.emplace_back(nameOf(own.status));
    for (const TuneFigure& figure : m_figures) {
        const std::optional<double> value = figure.of(own);
        cells.push_back(value ? figure.format(*value) : "");
    }
    cells.push_back(m_result.remarkOn(trial));
    return cells;
}

std::string describeOutcome(const TuneResult& result) {
    std::vector<std::string> standards;
    for (const TunedProblem& problem : result.problems) {
        if (!problem.comparedWith.empty() && std::ranges::count(standards, problem.comparedWith) == 0)
            standards.push_back(problem.comparedWith);
    }
    std::vector<std::string> lines;
    if (!standards.empty())
        lines.push_back(fmt::format("The results were held to {}.", join(standards, " or ")));
    if (result.isSimulated)
        lines.emplace_back("The simulator counts, but cannot say which is fastest: that takes a GPU.");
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

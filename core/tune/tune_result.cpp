#include "core/tune/tune_result.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include <algorithm>
#include <cmath>
#include <numeric>

namespace kp {

std::optional<double> Trial::predictedUs() const {
    return predicted && status == TrialStatus::Ok ? std::optional(predicted->timeUs) : std::nullopt;
}

std::size_t TuneResult::count(TrialStatus status) const {
    return static_cast<std::size_t>(std::ranges::count(trials, status, &Trial::status));
}

std::optional<std::size_t> TuneResult::best() const {
    std::optional<std::size_t> last;
    for (const TunedProblem& problem : problems)
        last = problem.best ? problem.best : last;
    return last;
}

std::vector<std::size_t> TuneResult::worthMeasuring(std::size_t problem) const {
    constexpr std::size_t most = 5;
    constexpr double margin = 1.25;
    const auto timeOf = [&](std::size_t trial) { return trials[trial].predictedUs().value_or(0); };
    std::vector<std::size_t> chosen;
    for (std::size_t trial = 0; trial < trials.size(); ++trial) {
        if (trials[trial].problem == problem && trials[trial].predictedUs())
            chosen.push_back(trial);
    }
    const auto end = chosen.begin() + static_cast<std::ptrdiff_t>(std::min(most, chosen.size()));
    std::ranges::partial_sort(chosen, end, {}, [&](std::size_t trial) { return std::pair(timeOf(trial), trial); });
    return {chosen.begin(), std::find_if(chosen.begin(), end, [&](std::size_t trial) {
                return timeOf(trial) > margin * timeOf(chosen.front());
            })};
}

bool TuneResult::isWorthMeasuring(std::size_t trial) const {
    return trials.at(trial).predictedUs() && std::ranges::count(worthMeasuring(trials[trial].problem), trial) > 0;
}

std::vector<std::size_t> TuneResult::ranking() const {
    std::vector<std::size_t> order(trials.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t index) {
        const Trial& trial = trials[index];
        return std::tuple(trial.problem, !isBest(index), trial.status,
                          trial.medianUs.value_or(trial.predictedUs().value_or(INFINITY)));
    });
    return order;
}

std::string TuneResult::remarkOn(std::size_t trial) const {
    const Trial& own = trials.at(trial);
    if (own.status != TrialStatus::Ok)
        return own.note;
    if (isBest(trial))
        return "best";
    if (own.isTied)
        return "too close to call";
    if (own.predicted && !own.predicted->doubt.empty())
        return "Do not rely on it. " + own.predicted->doubt;
    if (isWorthMeasuring(trial))
        return "measure first";
    return own.wasDropped ? "dropped early" : "";
}

std::string TuneResult::summary() const {
    std::string text = trials.size() == candidates
                           ? counted(candidates, "candidate")
                           : fmt::format("{} of {}", groupDigits(trials.size()), counted(candidates, "candidate"));
    text += fmt::format(" in {}: {} right", formatMilliseconds(milliseconds), groupDigits(count(TrialStatus::Ok)));
    for (const TrialStatus status : {TrialStatus::Wrong, TrialStatus::Failed}) {
        if (count(status) > 0)
            text += fmt::format(", {} {}", groupDigits(count(status)), nameOf(status));
    }
    text += fmt::format("; {} compiled", compiled == 0 ? "nothing" : groupDigits(compiled));
    return text + (resumed > 0 ? fmt::format(", {} taken from an earlier sweep.", groupDigits(resumed)) : ".");
}

void TuneResult::apply(const Trial& trial, Project& project) const {
    const Config config = configOf(trial);
    configurator.applyToBuild(config, project);
    configurator.applyToLaunch(config, trial.kernel, project);
}

} // namespace kp

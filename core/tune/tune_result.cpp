#include "core/tune/tune_result.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include <algorithm>
#include <numeric>

namespace kp {

std::size_t TuneResult::count(TrialStatus status) const {
    return static_cast<std::size_t>(std::ranges::count(trials, status, &Trial::status));
}

std::optional<std::size_t> TuneResult::best() const {
    std::optional<std::size_t> last;
    for (const TunedProblem& problem : problems)
        last = problem.best ? problem.best : last;
    return last;
}

std::vector<std::size_t> TuneResult::ranking() const {
    std::vector<std::size_t> order(trials.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t index) {
        const Trial& trial = trials[index];
        return std::tuple(trial.problem, !isBest(index), trial.status, trial.medianUs.value_or(0));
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

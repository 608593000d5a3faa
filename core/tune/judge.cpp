#include "core/tune/judge.h"

#include "core/base/codec.h"
#include "core/base/sha256.h"
#include "core/base/text.h"
#include "core/device/plan_identity.h"
#include "core/device/statistics.h"
#include "core/run/counterpart.h"
#include <algorithm>

namespace kp {

struct Judge::Outcome {
    TrialStatus status = TrialStatus::Failed;
    std::string note;
    std::optional<double> medianUs;
    bool wasDropped = false;
    std::optional<Counts> counts;
    std::string camp; ///< The id of its first member.
    bool hasOutput = false;
};

KP_MEMBERS(Judge::Outcome, status, note, medianUs, wasDropped, counts, camp, hasOutput)

namespace {

constexpr std::size_t mostOpenCamps = 6;
constexpr double clearlySlower = 1.25;

bool writesAnything(const RunResult& result) {
    return std::ranges::count(result.isBufferWritten, true) > 0;
}

/// A candidate that hangs should not cost the whole time-out, once it is known how long the work takes.
double timeoutFor(const Project& project, std::optional<double> bestUs) {
    constexpr double shortestSeconds = 2;
    constexpr double slowestFactor = 200;
    return bestUs ? std::min(project.timeoutSeconds, std::max(shortestSeconds, slowestFactor * *bestUs * 1e-6))
                  : project.timeoutSeconds;
}

void lower(std::optional<double>& best, std::optional<double> time) {
    if (time)
        best = std::min(best.value_or(*time), *time);
}

} // namespace

void Judge::chooseStandard(RunFlow& flow, const PreparedRun& run, bool isOwn) {
    const double timeout = run.input.project.timeoutSeconds;
    const unsigned threads = m_settings.simulation.threads;
    if (const auto rival = findRival(flow.environment(), run, SetupField::Reference, m_stop)) {
        m_reference = std::make_shared<Reference>(asReference(rival->name, rival->run, threads));
        provideReference(flow, run.device, *m_reference, timeout, m_stop);
        m_standard = Standard::Reference;
        return;
    }
    m_standard = run.planned->checks.expectations.empty() ? Standard::Majority : Standard::Expected;
    if (m_standard == Standard::Expected || !isOwn)
        return;
    try {
        Reference own = asReference("the project's own settings", run, threads);
        const RunResult result = flow.launch(run.device, own.plan, timeout, m_stop);
        if (!result.findings.empty() || !writesAnything(result))
            return;
        flow.keepResults(own.id, m_stop);
        m_reference = std::make_shared<Reference>(std::move(own));
        m_standard = Standard::Reference;
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::BadInput)
            throw;
    }
}

std::string Judge::heldTo() const {
    if (m_reference)
        return m_reference->name;
    return m_standard == Standard::Expected ? "the expected values" : "one another";
}

bool Judge::examine(RunFlow& flow, const PreparedRun& run, std::shared_ptr<const Build> debugTwin, Trial trial,
                    std::vector<Trial>& trials, std::unique_lock<std::mutex>& turn) {
    const Project& project = run.input.project;
    RunOptions options{m_settings.simulation, std::move(debugTwin)};
    options.simulation.profiles = true;
    Reference own = asReference("another candidate", run, options.simulation.threads);
    const std::string key =
        "trial 1 " + ListHasher()
                         .add(own.id)
                         .add(run.device.name)
                         .add(identityOf(run.planned->checks))
                         .add(identityOf(project.timing))
                         .add(m_reference ? m_reference->id : heldTo())
                         .add(fmt::format("{} {}", project.timeoutSeconds, options.simulation.checks))
                         .hex();

    const auto memo = m_settings.resumes ? m_memos.recall(key) : std::nullopt;
    Outcome outcome = memo ? decode<Outcome>(*memo) : Outcome();
    const bool isResumed = memo && (outcome.camp.empty() || outcome.camp == own.id || campOf(outcome.camp) != nullptr);
    if (!isResumed) {
        const Camp* leading = leader();
        options.timeoutSeconds = timeoutFor(project, leading != nullptr ? leading->bestUs : m_bestUs);
        // A camp that another device founded meanwhile may be this candidate's too.
        std::size_t campsSeen = 0;
        do {
            Judge asItStands = *this;
            campsSeen = m_camps.size();
            turn.unlock();
            outcome = asItStands.attempt(flow, run, options, own.id);
            turn.lock();
        } while (outcome.camp == own.id && m_camps.size() != campsSeen);
        m_memos.remember(key, encode(outcome));
    }

    trial.status = outcome.status;
    trial.note = outcome.note;
    trial.medianUs = outcome.medianUs;
    trial.wasDropped = outcome.wasDropped;
    trial.counts = outcome.counts;
    trials.push_back(std::move(trial));
    if (outcome.status == TrialStatus::Ok && m_standard == Standard::Majority) {
        enlist(outcome, std::move(own), trials.size() - 1);
        settle(trials);
    } else {
        lower(m_bestUs, outcome.medianUs);
    }
    return isResumed;
}

Judge::Outcome Judge::attempt(RunFlow& flow, const PreparedRun& run, const RunOptions& options,
                              const std::string& ownId) {
    try {
        // A fault takes the kept results with it, and bringing them back must not come between a launch and its check.
        for (const Camp& camp : m_camps) {
            if (camp.isOpen)
                provideReference(flow, run.device, *camp.reference, run.input.project.timeoutSeconds, m_stop);
        }
        const CheckedRun checked = launchAndCheck(flow, run, m_reference.get(), options, m_stop);
        const RunVerdict verdict = checked.verdict();
        if (verdict == RunVerdict::Failed)
            return {.note = checked.summary()};
        Outcome outcome{.status = TrialStatus::Ok, .hasOutput = writesAnything(checked.result)};
        if (const auto& simulation = checked.result.simulation; simulation && simulation->profile)
            outcome.counts = simulation->profile->total();
        if (verdict == RunVerdict::Wrong)
            return {.status = TrialStatus::Wrong, .note = checked.summary(), .counts = outcome.counts};
        if (m_standard == Standard::Majority)
            outcome.camp = findCamp(flow, run, ownId);
        if (!run.device.isSimulator())
            time(flow, run, outcome);
        return outcome;
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::Cancelled || error.kind() == ErrorKind::Missing)
            throw;
        return {.note = error.what()};
    }
}

std::string Judge::findCamp(RunFlow& flow, const PreparedRun& run, const std::string& ownId) {
    CheckPlan plan = run.planned->checks;
    plan.seeksNotFinite = false;
    for (const Camp& camp : m_camps) {
        plan.referenceId = camp.reference->id;
        if (camp.isOpen && flow.holdsResults(run.device, plan.referenceId, m_stop) &&
            flow.check(plan, m_stop).isRight())
            return plan.referenceId;
    }
    flow.keepResults(ownId, m_stop);
    return ownId;
}

void Judge::time(RunFlow& flow, const PreparedRun& run, Outcome& outcome) {
    const Camp* camp = campOf(outcome.camp);
    const std::optional<double> bestUs = camp != nullptr ? camp->bestUs : m_bestUs;
    TimingOptions options = run.input.project.timing;
    options.brief = BriefTiming{bestUs ? std::optional(clearlySlower * *bestUs) : std::nullopt};
    const TimingResult timed = flow.measure(options, m_stop);
    if (timed.failure)
        outcome = {.note = timed.failure->message};
    if (timed.timing) {
        outcome.medianUs = summarize(timed.timing->samplesUs).median;
        outcome.wasDropped = timed.timing->stopReason == StopReason::ClearlySlower;
    }
}

Judge::Camp* Judge::campOf(const std::string& id) {
    const auto camp = std::ranges::find_if(m_camps, [&](const Camp& each) { return each.reference->id == id; });
    return camp != m_camps.end() ? &*camp : nullptr;
}

/// Null where two share the lead. Writing nothing is an easy thing to agree on, so it never beats writing something.
const Judge::Camp* Judge::leader() const {
    const auto weight = [](const Camp& camp) { return std::pair(camp.hasOutput, camp.members.size()); };
    const auto largest = std::ranges::max_element(m_camps, {}, weight);
    return largest != m_camps.end() && std::ranges::count(m_camps, weight(*largest), weight) == 1 ? &*largest : nullptr;
}

void Judge::enlist(const Outcome& outcome, Reference own, std::size_t trial) {
    Camp* camp = campOf(outcome.camp);
    if (camp == nullptr) {
        if (static_cast<std::size_t>(std::ranges::count(m_camps, true, &Camp::isOpen)) == mostOpenCamps) {
            Camp& smallest = *std::ranges::min_element(
                m_camps, {}, [](const Camp& each) { return std::pair(!each.isOpen, each.members.size()); });
            smallest.isOpen = false;
            smallest.reference = std::make_shared<Reference>(Reference{.id = smallest.reference->id});
        }
        camp = &m_camps.emplace_back(Camp{std::make_shared<Reference>(std::move(own)), outcome.hasOutput});
    }
    camp->members.push_back({trial, outcome.medianUs});
    lower(camp->bestUs, outcome.medianUs);
}

void Judge::settle(std::vector<Trial>& trials) const {
    const Camp* leading = leader();
    const std::string dissent = leading == nullptr
                                    ? "The candidates disagree, and no result has a majority. Say what is right, with "
                                      "expected values or a reference."
                                    : fmt::format("Its results differ from those of the {} in the majority.",
                                                  counted(leading->members.size(), "candidate"));
    for (const Camp& camp : m_camps) {
        const bool isRight = &camp == leading;
        for (const Member& member : camp.members) {
            Trial& trial = trials.at(member.trial);
            trial.status = isRight ? TrialStatus::Ok : TrialStatus::Wrong;
            trial.medianUs = isRight ? member.medianUs : std::nullopt;
            trial.note = isRight ? "" : dissent;
        }
    }
}

} // namespace kp

#include "core/tune/verifier.h"

#include "core/base/codec.h"
#include "core/base/sha256.h"
#include "core/base/text.h"
#include "core/device/plan_identity.h"
#include "core/device/statistics.h"
#include "core/run/reference.h"
#include <algorithm>

namespace kp {

struct Verifier::Outcome {
    TrialStatus status = TrialStatus::Failed;
    std::string note;
    std::optional<double> medianUs;
    bool wasDropped = false;
    std::optional<Counts> counts;
    std::string group; ///< The id of its first member.
    bool hasOutput = false;
    std::optional<PredictedTrial> predicted;
    std::string predictedFor;
    std::string predictionProblem;
};

KP_MEMBERS(Verifier::Outcome, status, note, medianUs, wasDropped, counts, group, hasOutput, predicted, predictedFor,
           predictionProblem)

namespace {

constexpr std::size_t mostOpenGroups = 6;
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

std::string predictionKeyOf(const RunRequest& run) {
    const bool predicts = run.predictedGpu && !run.device.can.measureTime;
    return predicts ? formatGpuProfile(run.predictedGpu->profile) + run.planned->steps.front().setup.predictAt : "";
}

void lower(std::optional<double>& best, std::optional<double> time) {
    if (time)
        best = std::min(best.value_or(*time), *time);
}

} // namespace

void Verifier::chooseCriterion(Workers workers, const RunRequest& run, bool isOwn) {
    const double timeout = run.input.project.timeoutSeconds;
    m_reference = findReference(workers.builds, run, SetupField::Reference, m_stop);
    if (m_reference) {
        provideReference(workers.runs, run.device, *m_reference, timeout, m_stop);
        m_criterion = Criterion::Reference;
        return;
    }
    const std::vector<Expectation>& expected = run.planned->checks.expectations;
    const bool isDecisive = !expected.empty() && std::ranges::none_of(expected, &Expectation::isAdvisory);
    m_criterion = isDecisive ? Criterion::Expected : Criterion::Majority;
    if (m_criterion == Criterion::Expected || !isOwn)
        return;
    try {
        RunRequest plain = run;
        plain.simulation = {.threads = run.simulation.threads};
        const RunResult result = execute(workers, std::move(plain), {}, m_stop).result;
        if (!result.findings.empty() || !writesAnything(result))
            return;
        Reference own = asReference("the project's own settings", run);
        workers.runs.keepResults(own.id, m_stop);
        m_reference = std::make_shared<Reference>(std::move(own));
        m_criterion = Criterion::Reference;
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::BadInput)
            throw;
    }
}

std::string Verifier::comparedWith() const {
    if (m_reference)
        return m_reference->name;
    return m_criterion == Criterion::Expected ? "the expected values" : "one another";
}

bool Verifier::examine(Workers workers, RunRequest run, Trial trial, TuneResult& result,
                       std::unique_lock<std::mutex>& lock) {
    const Project& project = run.input.project;
    run.simulation.profiles = true;
    run.reference = m_reference;
    run.timed = Timed::Alone;
    Reference own = asReference("another candidate", run);
    const std::string key = "trial 1 " + ListHasher()
                                             .add(own.id)
                                             .add(run.device.name)
                                             .add(identityOf(run.planned->checks))
                                             .add(identityOf(project.timing))
                                             .add(m_reference ? m_reference->id : comparedWith())
                                             .add(fmt::format("{} {}", project.timeoutSeconds, run.simulation.checks))
                                             .add(predictionKeyOf(run))
                                             .hex();

    const auto stored = m_resumes ? m_measurements.recall(key) : std::nullopt;
    Outcome outcome = stored ? decode<Outcome>(*stored) : Outcome();
    const bool isResumed =
        stored && (outcome.group.empty() || outcome.group == own.id || groupOf(outcome.group) != nullptr);
    if (!isResumed) {
        const Group* leading = leader();
        run.timeoutSeconds = timeoutFor(project, leading != nullptr ? leading->bestUs : m_bestUs);
        // A group that another device founded meanwhile may be this candidate's too.
        std::size_t groupsSeen = 0;
        do {
            Verifier snapshot = *this;
            groupsSeen = m_groups.size();
            lock.unlock();
            outcome = snapshot.attempt(workers, run, own.id);
            lock.lock();
        } while (outcome.group == own.id && m_groups.size() != groupsSeen);
        m_measurements.remember(key, encode(outcome));
    }

    trial.status = outcome.status;
    trial.note = outcome.note;
    trial.medianUs = outcome.medianUs;
    trial.wasDropped = outcome.wasDropped;
    trial.counts = outcome.counts;
    trial.predicted = outcome.predicted;
    if (result.predictedFor.empty())
        result.predictedFor = outcome.predictedFor;
    if (result.predictionProblem.empty())
        result.predictionProblem = outcome.predictionProblem;
    std::vector<Trial>& trials = result.trials;
    trials.push_back(std::move(trial));
    if (outcome.status == TrialStatus::Ok && m_criterion == Criterion::Majority) {
        addToGroup(outcome, std::move(own), trials.size() - 1);
        settle(trials);
    } else {
        lower(m_bestUs, outcome.medianUs);
    }
    return isResumed;
}

Verifier::Outcome Verifier::attempt(Workers workers, const RunRequest& request, const std::string& ownId) {
    try {
        // A fault takes the kept results with it, and bringing them back must not come between a launch and its check.
        for (const Group& group : m_groups) {
            if (group.isOpen)
                provideReference(workers.runs, request.device, *group.reference, request.input.project.timeoutSeconds,
                                 m_stop);
        }
        Outcome outcome{.status = TrialStatus::Ok};
        const auto chooseTiming = [&](Run& run) {
            if (run.verdict() == RunVerdict::Failed || run.verdict() == RunVerdict::Wrong) {
                run.timed = Timed::Never;
                return;
            }
            if (m_criterion == Criterion::Majority)
                outcome.group = findGroup(workers, run, ownId);
            const Group* group = groupOf(outcome.group);
            const std::optional<double> bestUs = group != nullptr ? group->bestUs : m_bestUs;
            run.input.project.timing.brief =
                BriefTiming{bestUs ? std::optional(clearlySlower * *bestUs) : std::nullopt};
        };
        const Run run = execute(workers, request, {.onChecked = chooseTiming}, m_stop);
        if (run.verdict() == RunVerdict::Failed)
            return {.note = run.summary()};
        if (run.profile() != nullptr)
            outcome.counts = run.profile()->total();
        if (run.verdict() == RunVerdict::Wrong)
            return {.status = TrialStatus::Wrong, .note = run.summary(), .counts = outcome.counts};
        outcome.hasOutput = writesAnything(run.result);
        if (run.timing) {
            outcome.medianUs = summarize(run.timing->samplesUs).median;
            outcome.wasDropped = run.timing->stopReason == StopReason::ClearlySlower;
        }
        if (run.predicted) {
            const Prediction& prediction = run.predicted->prediction;
            outcome.predicted = {prediction.timeUs, prediction.diagnosis.bound,
                                 prediction.doubts.empty() ? "" : prediction.doubts.front()};
            outcome.predictedFor = run.predicted->describeSubject();
        }
        outcome.predictionProblem = run.predictionProblem ? run.predictionProblem->what() : "";
        return outcome;
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::Cancelled || error.kind() == ErrorKind::Missing)
            throw;
        return {.note = error.what()};
    }
}

std::string Verifier::findGroup(Workers workers, const RunRequest& run, const std::string& ownId) {
    CheckPlan plan = run.planned->checks;
    plan.seeksNotFinite = false;
    plan.dropAdvisory();
    for (const Group& group : m_groups) {
        plan.referenceId = group.reference->id;
        if (group.isOpen && workers.runs.holdsResults(run.device, plan.referenceId, m_stop) &&
            workers.runs.check(plan, m_stop).isRight())
            return plan.referenceId;
    }
    workers.runs.keepResults(ownId, m_stop);
    return ownId;
}

Verifier::Group* Verifier::groupOf(const std::string& id) {
    const auto group = std::ranges::find_if(m_groups, [&](const Group& each) { return each.reference->id == id; });
    return group != m_groups.end() ? &*group : nullptr;
}

/// Null where two share the lead. Writing nothing is an easy thing to agree on, so it never beats writing something.
const Verifier::Group* Verifier::leader() const {
    const auto weight = [](const Group& group) { return std::pair(group.hasOutput, group.members.size()); };
    const auto largest = std::ranges::max_element(m_groups, {}, weight);
    return largest != m_groups.end() && std::ranges::count(m_groups, weight(*largest), weight) == 1 ? &*largest
                                                                                                    : nullptr;
}

void Verifier::addToGroup(const Outcome& outcome, Reference own, std::size_t trial) {
    Group* group = groupOf(outcome.group);
    if (group == nullptr) {
        if (static_cast<std::size_t>(std::ranges::count(m_groups, true, &Group::isOpen)) == mostOpenGroups) {
            Group& smallest = *std::ranges::min_element(
                m_groups, {}, [](const Group& each) { return std::pair(!each.isOpen, each.members.size()); });
            smallest.isOpen = false;
            smallest.reference = std::make_shared<Reference>(Reference{.id = smallest.reference->id});
        }
        group = &m_groups.emplace_back(Group{std::make_shared<Reference>(std::move(own)), outcome.hasOutput});
    }
    group->members.push_back({trial, outcome.medianUs});
    lower(group->bestUs, outcome.medianUs);
}

void Verifier::settle(std::vector<Trial>& trials) const {
    const Group* leading = leader();
    const std::string disagreement =
        leading == nullptr ? "The candidates disagree, and no result has a majority. Say what is right, with "
                             "expected values or a reference."
                           : fmt::format("Its results differ from those of the {} in the majority.",
                                         counted(leading->members.size(), "candidate"));
    for (const Group& group : m_groups) {
        const bool isRight = &group == leading;
        for (const Member& member : group.members) {
            Trial& trial = trials.at(member.trial);
            trial.status = isRight ? TrialStatus::Ok : TrialStatus::Wrong;
            trial.medianUs = isRight ? member.medianUs : std::nullopt;
            trial.note = isRight ? "" : disagreement;
        }
    }
}

} // namespace kp

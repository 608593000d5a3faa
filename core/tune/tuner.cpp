#include "core/tune/tuner.h"

#include "core/base/units.h"
#include "core/compile/kernel_list.h"
#include "core/device/statistics.h"
#include "core/expr/simplification.h"
#include "core/machine/device_choice.h"
#include "core/tune/budgeted_search.h"
#include "core/tune/compile_pool.h"
#include "core/tune/problem_sizes.h"
#include "core/tune/verifier.h"
#include <algorithm>

namespace kp {

namespace {

/// Bounds the builds that wait in memory for the device.
constexpr std::size_t mostBuildsAhead = 256;
constexpr std::size_t mostFinalists = 8;
constexpr double finalistMargin = 1.1;

std::vector<NamedText> namesForRestrictions(const TuneSubject& subject) {
    const Project& project = subject.input.project;
    const LaunchSetup setup = launchSetupFor(project, subject.kernel);
    std::vector<NamedText> names = setup.variables;
    std::ranges::copy_if(setup.arguments, std::back_inserter(names),
                         [](const NamedText& each) { return each.name != each.text; });
    for (const Define& define : project.build.defines)
        names.push_back({define.name, define.value.value_or("1")});
    return names;
}

/// Each candidate's own code might lead to other sizes, and then none could be compared with another.
std::vector<NamedText> guessedNumbersOf(const TuneSubject& subject) {
    const CompletedSetup completed = completedSetupFor(subject.input.project, subject.kernel);
    std::vector<NamedText> numbers;
    for (const FieldId& id : fieldsFrom(FieldOrigin::Guess, completed.origins)) {
        const LaunchSetting& setting = settingOf(id.field);
        const std::string* text =
            setting.list != nullptr ? findText(setting.listIn(completed.setup), id.name) : nullptr;
        if (text != nullptr && constantValueOf(*text))
            numbers.push_back({id.name, *text});
    }
    return numbers;
}

/// A candidate on its way through the compiler.
struct Candidate {
    Config config;
    BuildInput input;
    std::shared_ptr<const CompilePool::Job> job;
};

/// A device with the worker that serves it.
struct TuningDevice {
    RunFlow* flow = nullptr;
    DeviceInfo info;
    bool isLost = false;
};

/// The candidates of one batch that no device has taken yet.
struct Queue {
    std::deque<std::pair<SweepPoint, Candidate>> compiling;
    std::deque<SweepPoint> waiting;
    std::exception_ptr failure;
};

class Tuner {
public:
    Tuner(RunFlow& runs, BuildFlow& builds, const TuneRequest& request, TuneResult& result,
          const TuneProgress& onProgress, const std::stop_token& stop)
        : m_builds(builds), m_request(request), m_result(result), m_onProgress(onProgress), m_stop(stop),
          m_measurements(runs.environment()),
          m_pool(runs.environment(), m_measurements,
                 {request.subject.built.target, request.jobs, request.simulation.checks}, stop) {
        m_devices.push_back({&runs, request.device});
        for (const DeviceInfo& device : request.otherDevices)
            m_devices.push_back({&m_otherFlows.emplace_back(runs.environment()), device});
    }

    void solve(const SizeGroup& group) {
        const Project& project = m_request.subject.input.project;
        m_result.problems.push_back({group.sizes});
        m_verifier.emplace(m_measurements, m_request.resumes, m_stop);
        m_firstTrial = m_result.trials.size();
        m_own = m_result.configurator.isStatedByProject() ? std::optional(enter(group.sizes)) : std::nullopt;
        BudgetedSearch search(group.candidates, project.tuning.budget,
                              launchSetupFor(project, m_request.subject.kernel).seed);
        for (auto batch = search.nextBatch({}); !batch.empty(); batch = search.nextBatch(fastestChoices()))
            tryBatch(group, batch);
        raceFinalists();
        publish();
    }

private:
    Candidate enter(Config config) {
        BuildInput input = m_request.subject.input;
        m_result.configurator.applyToBuild(config, input.project);
        auto job = m_pool.submit(input);
        return {std::move(config), std::move(input), std::move(job)};
    }

    /// Throws bad input where it does not compile or cannot be planned.
    RunRequest prepare(const Candidate& candidate, const DeviceInfo& device) const {
        const CompilePool::Outcome& built = candidate.job->outcome();
        if (!built.build)
            throw badInput("{}", built.problem);
        RunRequest run{.input = candidate.input,
                       .device = device,
                       .build = built.build,
                       .debugTwin = built.debugTwin,
                       .simulation = m_request.simulation,
                       .predictedGpu = m_request.predictedGpu};
        const Kernel& kernel = findKernel(built.build->kernels, run.input.project.kernel);
        m_result.configurator.applyToLaunch(candidate.config, kernel.name, run.input.project);
        run.input.project.launches[kernel.name].heldGuesses = guessedNumbersOf(m_request.subject);
        planRun(run, kernel);
        return run;
    }

    std::optional<RunRequest> tryToPrepare(const Candidate& candidate, const DeviceInfo& device,
                                           std::string& problem) const {
        try {
            return prepare(candidate, device);
        } catch (const Error& error) {
            if (error.kind() != ErrorKind::BadInput)
                throw;
            problem = error.what();
            return std::nullopt;
        }
    }

    void tryBatch(const SizeGroup& group, std::span<const std::size_t> batch) {
        Queue queue;
        for (const std::size_t candidate : batch)
            queue.waiting.push_back(group.candidates[candidate]);
        do { // Again, for what a lost device handed back after the others had finished.
            {
                std::vector<std::jthread> others;
                others.reserve(m_devices.size());
                for (std::size_t index = 1; index < m_devices.size(); ++index)
                    others.emplace_back([this, index, &queue] { work(m_devices[index], queue); });
                work(m_devices.front(), queue);
            }
            if (queue.failure)
                std::rethrow_exception(queue.failure);
            std::erase_if(m_devices, [](const TuningDevice& device) { return device.isLost; });
        } while (!queue.compiling.empty());
    }

    void work(TuningDevice& device, Queue& queue) {
        std::unique_lock lock(m_mutex);
        try {
            while (!queue.failure && !device.isLost) {
                for (; !queue.waiting.empty() && queue.compiling.size() < mostBuildsAhead; queue.waiting.pop_front())
                    queue.compiling.emplace_back(queue.waiting.front(),
                                                 enter(configOf(m_result.sweeps(), queue.waiting.front())));
                if (queue.compiling.empty())
                    return;
                takeNext(device, queue, lock);
            }
        } catch (...) {
            if (!lock.owns_lock())
                lock.lock();
            queue.failure = queue.failure ? queue.failure : std::current_exception();
        }
    }

    void takeNext(TuningDevice& device, Queue& queue, std::unique_lock<std::mutex>& lock) {
        auto next = std::move(queue.compiling.front());
        queue.compiling.pop_front();
        try {
            lock.unlock();
            throwIfStopped(m_stop);
            device.flow->warmUp(device.info, m_stop);
            next.second.job->outcome();
            lock.lock();
            tryOne(device, next.second, next.first, lock);
            publish();
        } catch (const Error& error) {
            if (!lock.owns_lock())
                lock.lock();
            if (error.kind() != ErrorKind::Missing || device.info.id.host.empty())
                throw;
            if (std::ranges::count(m_devices, false, &TuningDevice::isLost) == 1)
                throw missing("{} What was measured is kept, so the sweep can be resumed.", error.what());
            device.isLost = true;
            device.flow->environment().onNotice(fmt::format("{} The other devices take over its share.", error.what()));
            queue.compiling.push_front(std::move(next));
        }
    }

    void tryOne(const TuningDevice& device, const Candidate& candidate, const SweepPoint& choice,
                std::unique_lock<std::mutex>& lock) {
        Trial trial{choice, m_result.problems.size() - 1};
        const auto run = tryToPrepare(candidate, device.info, trial.note);
        if (!run)
            return m_result.trials.push_back(std::move(trial));
        if (!m_verifier->hasCriterion()) {
            std::string ignored;
            const auto own = m_own ? tryToPrepare(*m_own, device.info, ignored) : std::nullopt;
            m_verifier->chooseCriterion({m_builds, *device.flow}, own ? *own : *run, own.has_value());
            m_result.problems.back().comparedWith = m_verifier->comparedWith();
        }
        trial.kernel = run->kernel.name;
        trial.resources = run->kernel.resources;
        trial.device = device.info.id.text();
        if (m_verifier->examine({m_builds, *device.flow}, *run, std::move(trial), m_result, lock))
            ++m_result.resumed;
    }

    /// Of the problem in hand, the fastest first.
    std::vector<std::size_t> fastest(std::size_t most) const {
        std::vector<std::size_t> timed;
        for (std::size_t index = m_firstTrial; index < m_result.trials.size(); ++index) {
            if (m_result.trials[index].medianUs)
                timed.push_back(index);
        }
        const auto end = timed.begin() + static_cast<std::ptrdiff_t>(std::min(most, timed.size()));
        std::ranges::partial_sort(timed, end, {}, [&](std::size_t index) { return std::pair(timeOf(index), index); });
        return {timed.begin(), end};
    }

    double timeOf(std::size_t trial) const { return m_result.trials[trial].medianUs.value_or(0); }

    std::vector<SweepPoint> fastestChoices() const {
        std::vector<SweepPoint> choices;
        for (const std::size_t trial : fastest(mostFinalists))
            choices.push_back(m_result.trials[trial].choice);
        return choices;
    }

    /// A few samples at different moments cannot rank close candidates, so those take turns.
    void raceFinalists() {
        std::vector<std::size_t> finalists = fastest(mostFinalists);
        if (finalists.empty())
            return;
        const double limitUs = finalistMargin * timeOf(finalists.front());
        std::erase_if(finalists, [&](std::size_t trial) { return timeOf(trial) > limitUs; });
        std::vector<LaunchPlan> plans;
        plans.reserve(finalists.size());
        for (const std::size_t trial : finalists)
            plans.push_back(
                prepare(enter(m_result.configOf(m_result.trials[trial])), m_devices.front().info).planned->plan);

        const Project& project = m_request.subject.input.project;
        const TuningDevice& device = m_devices.front();
        const bool hasStarted =
            device.flow->launch(device.info, plans.front(), project.timeoutSeconds, m_stop).findings.empty();
        const RaceResult race =
            hasStarted ? device.flow->race(std::span(plans).subspan(1), project.timing, m_stop) : RaceResult();
        if (race.roundsUs.size() != finalists.size())
            return timeOneByOne(finalists, plans);
        for (std::size_t place = 0; place < finalists.size(); ++place) {
            m_result.trials[finalists[place]].medianUs = summarize(race.roundsUs[place]).median;
            m_result.trials[finalists[place]].wasDropped = false;
        }
        const auto winner = std::ranges::min_element(finalists, {}, [&](std::size_t trial) { return timeOf(trial); });
        for (std::size_t place = 0; place < finalists.size(); ++place) {
            const Speedup lead = judgeSpeedup(race.roundsUs[winner - finalists.begin()], race.roundsUs[place]);
            m_result.trials[finalists[place]].isTied =
                finalists[place] != *winner && lead.verdict == Speedup::Verdict::TooClose;
        }
    }

    /// A fault in a race does not tell whose it was.
    void timeOneByOne(std::span<const std::size_t> finalists, std::span<const LaunchPlan> plans) {
        const Project& project = m_request.subject.input.project;
        const TuningDevice& device = m_devices.front();
        for (std::size_t place = 0; place < finalists.size(); ++place) {
            const RunResult result = device.flow->launch(device.info, plans[place], project.timeoutSeconds, m_stop);
            const TimingResult timed = result.findings.empty() ? device.flow->measure(project.timing, m_stop)
                                                               : TimingResult{.failure = result.findings.front()};
            Trial& trial = m_result.trials[finalists[place]];
            trial.medianUs = timed.timing ? std::optional(summarize(timed.timing->samplesUs).median) : std::nullopt;
            if (timed.failure) {
                trial.status = TrialStatus::Failed;
                trial.note = timed.failure->message;
            }
        }
    }

    void publish() {
        const std::vector<std::size_t> best = fastest(1);
        m_result.problems.back().best = best.empty() ? std::nullopt : std::optional(best.front());
        m_result.compiled = m_pool.compiledCount();
        m_onProgress(m_result);
    }

    BuildFlow& m_builds;
    const TuneRequest& m_request;
    TuneResult& m_result;
    const TuneProgress& m_onProgress;
    const std::stop_token& m_stop;
    MeasurementCache m_measurements;
    CompilePool m_pool;
    std::optional<Verifier> m_verifier;
    std::optional<Candidate> m_own;
    std::size_t m_firstTrial = 0;
    std::deque<RunFlow> m_otherFlows;
    std::vector<TuningDevice> m_devices; ///< Never empty.
    /// Guards all of the above. It is let go only to wait for a compiler or a device.
    std::mutex m_mutex;
};

} // namespace

TuneResult tune(RunFlow& runs, BuildFlow& builds, const TuneRequest& request, const TuneProgress& onProgress,
                const std::stop_token& stop) {
    const Stopwatch watch;
    const TuneSubject& subject = request.subject;
    const TuningSetup& setup = subject.input.project.tuning;
    TuneResult result{Configurator(subject), request.device.name, !request.device.can.measureTime};
    std::vector<SweepPoint> candidates =
        listCandidates(result.sweeps(), setup.restrictions, namesForRestrictions(subject));
    result.candidates = candidates.size();
    findSizes(builds, subject, candidates, result.configurator, stop);
    const std::vector<SizeGroup> groups = groupBySize(result.sweeps(), std::move(candidates));
    for (const SizeGroup& group : groups)
        result.planned +=
            setup.budget == 0 ? group.candidates.size() : std::min<std::size_t>(setup.budget, group.candidates.size());

    const TuneProgress onTrial = [&](const TuneResult& soFar) {
        result.milliseconds = watch.milliseconds();
        onProgress(soFar);
    };
    try {
        Tuner tuner(runs, builds, request, result, onTrial, stop);
        for (const SizeGroup& group : groups)
            tuner.solve(group);
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::Cancelled)
            throw;
        result.wasStopped = true;
    }
    return result;
}

} // namespace kp

#include "core/run/run.h"

#include "core/base/text.h"
#include "core/compile/kernel_list.h"
#include "core/device/plan_identity.h"
#include "core/predict/machine_profile.h"
#include "core/project/form/setup_edits.h"
#include "core/run/guesses.h"
#include "core/run/reference.h"
#include "core/run/run_history.h"
#include "core/setup/launch_scope.h"

namespace kp {

namespace {

Finding findingOf(const NotFiniteValues& values, const BufferSpec& buffer,
                  const std::optional<SimulationResult>& simulation) {
    const ValueSummary& summary = values.summary;
    const bool isNaN = summary.nans > 0;
    std::vector<std::string> counts;
    if (isNaN)
        counts.push_back(counted(summary.nans, "NaN"));
    if (summary.infinities > 0)
        counts.push_back(counted(summary.infinities, "infinity", "infinities"));
    const CellLane first = (isNaN ? summary.firstNaN : summary.firstInfinity).value_or(CellLane());
    Finding finding{FindingKind::NotFinite, fmt::format("{} holds {}, as in {}.", buffer.name, join(counts, " and "),
                                                        buffer.placeOf(first.cell, first.lane))};
    if (const auto origin = !simulation ? std::nullopt : (isNaN ? simulation->firstNaN : simulation->firstInfinity)) {
        finding.message +=
            fmt::format(" The first {} was made here, when {}.", isNaN ? "NaN" : "infinity", origin->event);
        finding.file = origin->file;
        finding.line = origin->line;
        finding.culprit = {origin->thread};
    }
    return finding;
}

std::vector<std::string> warningsOf(const Run& run, bool isWhole) {
    const PlannedLaunch& planned = *run.planned;
    std::vector<std::string> warnings;
    const auto addNotes = [&](const BufferSpec& spec) {
        for (const std::string& note : spec.data.notes)
            warnings.push_back(fmt::format("{}: {}", spec.name, note));
    };
    std::ranges::for_each(planned.plan.buffers, addNotes);
    std::ranges::for_each(planned.checks.expectations, addNotes, &Expectation::contents);
    for (const FieldId& field : fieldsFrom(FieldOrigin::Guess, planned.steps.front().origins)) {
        if (field.field == SetupField::Symbol)
            warnings.push_back(fmt::format(
                "The host sets {0}, and this run did not. Give {0} a value, or run the whole program.", field.name));
    }
    for (const std::size_t buffer : isWhole ? planned.outputs : std::vector<std::size_t>()) {
        if (!run.result.isBufferWritten.at(buffer) &&
            std::ranges::count(run.checks, buffer, &BufferCheck::buffer) == 0 &&
            std::ranges::count(planned.checks.unchecked, buffer) == 0) {
            warnings.push_back(
                fmt::format("{} was never written: it looks like an output, but holds just what it held before.",
                            planned.plan.buffers[buffer].name));
        }
    }
    return warnings;
}

/// A buffer or a grid of a guessed size may well be larger than what the kernel is meant to write.
void hintAtUnwrittenParts(Run& run) {
    const std::vector<Provenance>& origins = run.planned->steps.front().origins;
    for (const UnwrittenPart& part : run.result.unwritten) {
        const BufferSpec& buffer = run.plan().buffers.at(part.buffer);
        const auto isInDoubt = [&](const Provenance& each) {
            return each.origin == FieldOrigin::Guess && !each.isOnlyData &&
                   (each.id.field == SetupField::Grid || each.id.name == buffer.name);
        };
        if (std::ranges::none_of(origins, isInDoubt) && std::ranges::count(run.planned->outputs, part.buffer) > 0)
            run.result.hints.push_back({FindingKind::UnwrittenOutput,
                                        fmt::format("No thread wrote {} of the {} of {}. The first is {}. If all are "
                                                    "meant to be written, check the grid and the index.",
                                                    groupDigits(part.count), counted(buffer.elementCount(), "element"),
                                                    buffer.name, buffer.placeOf(part.first))});
    }
}

SetupError failureOf(SetupField field, const Reference& reference, const Finding& finding) {
    const std::string guesses = describeGuesses(guessesBehind(reference));
    return {
        field, "",
        fmt::format("{} itself failed. {}{}{}", reference.name, guesses, guesses.empty() ? "" : " ", finding.message)};
}

/// The plan as the request's device needs it.
LaunchPlan planForDevice(const RunRequest& request, SimulationOptions options) {
    LaunchPlan plan = request.plan();
    if (request.device.can.interpretPtx) {
        options.tracesNotFinite = request.planned->checks.seeksNotFinite;
        prepareSimulation(plan, options, *request.build, request.debugTwin.get());
    }
    return plan;
}

void launchOnce(RunFlow& flow, Run& run, const ProgressSink& onProgress, const std::stop_token& stop) {
    const double liveSeconds = run.device.can.measureTime ? 2 : 5;
    const double wholeSeconds = run.timeoutSeconds.value_or(run.input.project.timeoutSeconds);
    const bool isShortened = run.isLive && liveSeconds < wholeSeconds;
    run.result = flow.launch(run.device, planForDevice(run, run.simulation), isShortened ? liveSeconds : wholeSeconds,
                             stop, onProgress);
    run.hasBuffers = run.result.isCompleted;
    for (Finding& finding : run.result.findings) {
        if (finding.kind == FindingKind::TimedOut && isShortened) {
            finding.message = fmt::format("The kernel had not ended in the {} s that a live run gets. Press Run to "
                                          "give it the whole time-out of {} s.",
                                          liveSeconds, wholeSeconds);
        }
    }
}

/// The reference runs first, since the device keeps the buffers of its last launch alone.
CheckPlan prepareChecks(Workers workers, Run& run, const std::stop_token& stop) {
    CheckPlan checks = run.planned->checks;
    const bool isComparable = run.simulation.sampleBlocks == 0 && !run.plan().continues;
    const std::shared_ptr<const Reference> reference =
        run.reference || !isComparable ? run.reference.value_or(nullptr)
                                       : findReference(workers.builds, run, SetupField::Reference, stop);
    if (reference) {
        provideReference(workers.runs, run.device, *reference, run.input.project.timeoutSeconds, stop);
        checks.dropAdvisory();
        checks.referenceId = reference->id;
        checks.referenceName = reference->name;
        run.comparedWith = reference;
    }
    return checks;
}

/// Turns each check that proves nothing into a warning. What is right in other buffers is then not the whole.
void withholdVerdict(Run& run, const CheckPlan& plan) {
    const std::size_t count = run.checks.size();
    std::erase_if(run.checks, [&](const BufferCheck& check) {
        const bool isVacuous = check.isAllNaN && check.isRight() &&
                               std::ranges::count(plan.expectations, check.buffer, &Expectation::buffer) == 0;
        const bool isUnsure = check.hasDifferentUnion && check.isRight();
        if (isUnsure) {
            run.warnings.push_back(fmt::format("{} has a union whose first member matches {}, but whose bytes differ. "
                                               "Which member is in use is not known, so that gives no verdict.",
                                               check.name, check.against));
        } else if (isVacuous) {
            run.warnings.push_back(
                fmt::format("{} holds nothing but NaN, and so it does after {}. That gives no verdict.", check.name,
                            check.against));
        } else if (check.isAdvisory) {
            run.warnings.push_back(fmt::format("{} Those values are only advisory, so there is no verdict on {}.",
                                               check.describe(), check.name));
        }
        return isUnsure || isVacuous || check.isAdvisory;
    });
    if (run.checks.size() < count && std::ranges::all_of(run.checks, &BufferCheck::isRight))
        run.checks.clear();
}

void checkResults(RunFlow& flow, Run& run, CheckPlan checks, const std::stop_token& stop) {
    RunResult& result = run.result;
    const bool isWhole = result.isCompleted && !run.isSampled() && !run.plan().continues;
    if (!isWhole) {
        checks.expectations.clear();
        checks.referenceId.clear();
    }
    std::vector<std::string> uncompared;
    if (result.isCompleted && (!checks.expectations.empty() || !checks.referenceId.empty() || checks.seeksNotFinite)) {
        CheckOutcome outcome = flow.check(checks, stop);
        run.checks = std::move(outcome.checks);
        uncompared = std::move(outcome.uncompared);
        for (const NotFiniteValues& values : outcome.notFinite)
            result.findings.push_back(findingOf(values, run.plan().buffers.at(values.buffer), result.simulation));
    }
    run.warnings = warningsOf(run, isWhole);
    hintAtUnwrittenParts(run);
    for (const std::string& name : uncompared)
        run.warnings.push_back(
            fmt::format("{} is not compared with {}, since only one of the two has it in that type and size.", name,
                        checks.referenceName));
    withholdVerdict(run, checks);
}

void compareWithBaseline(Workers workers, Run& run, const std::stop_token& stop) {
    const auto baseline = run.baseline ? run.baseline : findReference(workers.builds, run, SetupField::Baseline, stop);
    if (!baseline)
        return;
    const RaceResult race = LaunchScope::inField(SetupField::Baseline, "", [&] {
        return workers.runs.race({&baseline->plan, 1}, run.input.project.timing, stop);
    });
    if (race.failure) {
        run.hasBuffers = false;
        throw failureOf(SetupField::Baseline, *baseline, *race.failure);
    }
    run.speedup = {baseline->name, judgeSpeedup(race.roundsUs.at(0), race.roundsUs.at(1)), guessedLaunchOf(*baseline)};
}

void notingProblem(std::optional<Error>& problem, const std::stop_token& stop, const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        throwIfStopped(stop);
        problem = error;
    }
}

void readCounters(Workers workers, Run& run, const std::stop_token& stop) {
    const std::vector<double>& stepsUs = run.timing.value().stepsUs;
    const auto longest = static_cast<std::size_t>(std::ranges::max_element(stepsUs) - stepsUs.begin());
    try {
        const CounterReadings readings = workers.runs.readCounters({longest, run.input.project.timing.l2}, stop);
        run.counters = explainCounters(workers.runs.environment(), run, longest, readings, stop);
    } catch (const Error& problem) {
        throwIfStopped(stop);
        run.hasBuffers = run.hasBuffers && problem.kind() == ErrorKind::Missing;
        run.countersProblem = problem;
        notingProblem(run.predictionProblem, stop, [&] {
            run.predicted = PredictedRun{predictPlan(workers.builds, run, gpuToPredict(run.device), stop)};
        });
    }
}

} // namespace

RunVerdict Run::verdict() const {
    if (!result.findings.empty())
        return RunVerdict::Failed;
    if (checks.empty())
        return RunVerdict::Unchecked;
    return std::ranges::all_of(checks, &BufferCheck::isRight) ? RunVerdict::Right : RunVerdict::Wrong;
}

std::string Run::summary() const {
    const std::string guesses = describeGuesses(guessesBehind(*this));
    return guesses.empty() ? outcome() : guesses + ' ' + outcome();
}

std::string Run::outcome() const {
    if (!result.findings.empty())
        return result.findings.front().message;
    const bool isRight = verdict() == RunVerdict::Right;
    std::vector<std::string> sentences;
    for (const BufferCheck& check : checks) {
        if (check.isRight() == isRight)
            sentences.push_back(check.describe());
    }
    return join(sentences, " ");
}

std::string Run::describeSample() const {
    const SimulationResult& ran = result.simulation.value();
    return fmt::format("{} of {}", groupDigits(ran.blocksRun), counted(ran.blocksInGrid, "block"));
}

const Profile* Run::profile() const {
    return result.simulation && result.simulation->profile ? &*result.simulation->profile : nullptr;
}

bool Run::isTimingDue() const {
    return timed != Timed::Never && device.can.measureTime && result.isCompleted && result.findings.empty();
}

bool Run::isPredictable() const {
    return !device.can.measureTime && std::ranges::none_of(result.findings, blamesKernel);
}

Run execute(Workers workers, RunRequest request, const RunEvents& events, const std::stop_token& stop) {
    Run run{std::move(request)};
    buildAndPlan(workers.builds, run, events, stop);
    events.onPlanned(run);
    // Unoptimised CUTLASS takes minutes to compile and to run.
    if (run.simulation.checks && !run.debugTwin && !run.build->usesCutlass)
        run.debugTwin = workers.builds.buildDebugTwin(run.input, *run.build, stop);
    CheckPlan checks = prepareChecks(workers, run, stop);
    launchOnce(workers.runs, run, events.onProgress, stop);
    checkResults(workers.runs, run, std::move(checks), stop);
    if (!run.profilesOnlyPtx)
        countMachineCode(workers.runs.environment(), run, stop);
    events.onChecked(run);
    timeRun(workers, run, stop);
    if (run.predictedGpu && run.timed != Timed::Never && run.isPredictable())
        addPrediction(workers.builds, run, *run.predictedGpu, stop);
    try {
        if (run.isRecorded)
            run.historyId = recordRun(workers.runs.environment(), run);
    } catch (const Error& problem) {
        run.historyProblem = problem;
    }
    return run;
}

void buildAndPlan(BuildFlow& builds, RunRequest& run, const RunEvents& events, const std::stop_token& stop) {
    Project& project = run.input.project;
    if (!run.build) {
        const BuildResult built = builds.build(run.input, targetToRun(project, run.device), stop);
        events.onBuilt(built);
        if (!built.build)
            throw BuildFailed(built);
        run.build = built.build;
    }
    if (!run.planned) {
        const Kernel& kernel = findKernel(run.build->kernels, project.kernel);
        events.onKernel(*run.build, kernel, project);
        planRun(run, kernel);
    }
}

void planRun(RunRequest& request, const Kernel& kernel) {
    const Project& project = request.input.project;
    request.planned =
        std::make_shared<PlannedLaunch>(planLaunch(project, *request.build, kernel, {.frame = request.frame}));
    request.kernel = kernelToLaunch(project, kernel);
}

void timeRun(Workers workers, Run& run, const std::stop_token& stop) {
    if (!run.isTimingDue())
        return;
    TimingResult timed = workers.runs.measure(run.input.project.timing, stop);
    run.timing = std::move(timed.timing);
    if (timed.failure) {
        run.result.findings.push_back(std::move(*timed.failure));
        run.hasBuffers = false;
        return;
    }
    if (run.readsCounters)
        readCounters(workers, run, stop);
    try {
        if (run.timed == Timed::AgainstBaseline && run.hasBuffers)
            compareWithBaseline(workers, run, stop);
    } catch (const SetupError& mistake) {
        run.baselineProblem = mistake;
    }
}

void addPrediction(BuildFlow& builds, Run& run, const PredictedGpu& gpu, const std::stop_token& stop) {
    run.predicted.reset();
    run.predictionProblem.reset();
    notingProblem(run.predictionProblem, stop,
                  [&] { run.predicted = predictRun(builds, run, gpu, run.timed == Timed::AgainstBaseline, stop); });
    run.baselineProblem = run.predicted ? run.predicted->baselineProblem : std::nullopt;
}

void countMachineCode(const Environment& environment, Run& run, const std::stop_token& stop) {
    // A frame of an animation starts from what only the simulator has.
    if (run.profile() == nullptr || run.build->options.isDebug || run.plan().continues)
        return;
    std::optional<Error> absence; // The profile says that it is of the PTX.
    notingProblem(absence, stop, [&] {
        const MachineModule module = MachineModule::of(environment, *run.build, stop);
        LaunchPlan plan = run.plan();
        plan.simulation.options = run.simulation;
        sass::DeviceImage image(plan, module.cubin, module.capability);
        if (const std::optional<MachineCounts> counts = countMachineCode(module, plan, image, stop))
            run.result.simulation.value().profile = counts->withExamplesOf(*run.profile());
    });
}

bool RunRequest::hasGuessedBytes() const {
    return planned->work.bytes && trim(typedSetup(input.project, kernel.name).bytesMoved).empty();
}

Reference asReference(std::string name, const RunRequest& planned) {
    Reference reference{std::move(name), planForDevice(planned, {.threads = planned.simulation.threads})};
    reference.id = identityOf(reference.plan);

    reference.headers = planned.build->headers;
    reference.headers.push_back(planned.build->sourcePath);
    reference.origins = planned.planned->steps.front().origins;
    return reference;
}

void provideReference(RunFlow& flow, const DeviceInfo& device, const Reference& reference, double timeoutSeconds,
                      const std::stop_token& stop) {
    if (flow.holdsResults(device, reference.id, stop))
        return;
    if (reference.results)
        return LaunchScope::inField(SetupField::Reference, "",
                                    [&] { flow.giveResults(device, reference.id, *reference.results, stop); });
    const RunResult result = LaunchScope::inField(
        SetupField::Reference, "", [&] { return flow.launch(device, reference.plan, timeoutSeconds, stop); });
    if (!result.findings.empty())
        throw failureOf(SetupField::Reference, reference, result.findings.front());
    flow.keepResults(reference.id, stop);
}

} // namespace kp

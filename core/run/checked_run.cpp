#include "core/run/checked_run.h"

#include "core/base/text.h"
#include "core/device/plan_identity.h"
#include "core/run/counterpart.h"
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
            fmt::format(" The first {} was made here, when {}.", isNaN ? "NaN" : "infinity", origin->deed);
        finding.file = origin->file;
        finding.line = origin->line;
    }
    return finding;
}

std::vector<std::string> warningsOf(const PlannedLaunch& planned, const CheckedRun& run, bool isWhole) {
    std::vector<std::string> warnings;
    const auto addNotes = [&](const BufferSpec& spec) {
        for (const std::string& note : spec.data.notes)
            warnings.push_back(fmt::format("{}: {}", spec.name, note));
    };
    std::ranges::for_each(planned.plan.buffers, addNotes);
    std::ranges::for_each(planned.checks.expectations, addNotes, &Expectation::contents);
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

SetupError failureOf(SetupField field, const std::string& name, const Finding& finding) {
    return {field, "", fmt::format("{} itself failed. {}", name, finding.message)};
}

} // namespace

RunVerdict CheckedRun::verdict() const {
    if (!result.findings.empty())
        return RunVerdict::Failed;
    if (checks.empty())
        return RunVerdict::Unchecked;
    return std::ranges::all_of(checks, &BufferCheck::isRight) ? RunVerdict::Right : RunVerdict::Wrong;
}

std::string CheckedRun::summary() const {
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

PreparedRun prepareRun(BuildInput input, std::shared_ptr<const Build> build, const Kernel& kernel, DeviceInfo device,
                       PlanContext context) {
    Kernel typed = kernelToLaunch(input.project, kernel);
    auto planned = std::make_shared<PlannedLaunch>(planLaunch(input.project, *build, kernel, std::move(context)));
    return {std::move(input), std::move(build), std::move(typed), std::move(device), std::move(planned)};
}

LaunchPlan planForDevice(const PreparedRun& run, const RunOptions& options) {
    LaunchPlan plan = run.planned->plan;
    if (run.device.isSimulator()) {
        SimulationOptions simulation = options.simulation;
        simulation.tracesNotFinite = run.planned->checks.seeksNotFinite;
        prepareSimulation(plan, simulation, *run.build, options.debugTwin.get());
    }
    return plan;
}

Reference asReference(std::string name, const PreparedRun& run, unsigned simulatorThreads) {
    Reference reference{std::move(name), planForDevice(run, {.simulation = {.threads = simulatorThreads}})};
    reference.id = identityOf(reference.plan);
    return reference;
}

void provideReference(RunFlow& flow, const DeviceInfo& device, const Reference& reference, double timeoutSeconds,
                      const std::stop_token& stop) {
    if (flow.holdsResults(device, reference.id, stop))
        return;
    const RunResult result = LaunchScope::inField(
        SetupField::Reference, "", [&] { return flow.launch(device, reference.plan, timeoutSeconds, stop); });
    if (!result.findings.empty())
        throw failureOf(SetupField::Reference, reference.name, result.findings.front());
    flow.keepResults(reference.id, stop);
}

CheckedRun launchAndCheck(RunFlow& flow, const PreparedRun& run, const RunOptions& options,
                          const std::stop_token& stop) {
    const auto rival = options.simulation.sampleBlocks == 0 && !run.planned->plan.continues
                           ? findRival(flow.environment(), run, SetupField::Reference, stop)
                           : std::nullopt;
    const auto reference =
        rival ? std::optional(asReference(rival->name, rival->run, options.simulation.threads)) : std::nullopt;
    return launchAndCheck(flow, run, reference ? &*reference : nullptr, options, stop);
}

CheckedRun launchAndCheck(RunFlow& flow, const PreparedRun& run, const Reference* reference, const RunOptions& options,
                          const std::stop_token& stop) {
    const PlannedLaunch& planned = *run.planned;
    const double usualTimeout = run.input.project.timeoutSeconds;
    CheckPlan checks = planned.checks;
    if (reference != nullptr) {
        provideReference(flow, run.device, *reference, usualTimeout, stop);
        checks.referenceId = reference->id;
        checks.referenceName = reference->name;
    }
    CheckedRun checked{flow.launch(run.device, planForDevice(run, options),
                                   options.timeoutSeconds.value_or(usualTimeout), stop, options.onProgress)};
    RunResult& result = checked.result;
    const bool isWhole =
        result.isCompleted && !(result.simulation && result.simulation->isSampled) && !planned.plan.continues;
    if (!isWhole) {
        checks.expectations.clear();
        checks.referenceId.clear();
    }
    if (result.isCompleted && (!checks.expectations.empty() || !checks.referenceId.empty() || checks.seeksNotFinite)) {
        CheckOutcome outcome = flow.check(checks, stop);
        checked.checks = std::move(outcome.checks);
        for (const NotFiniteValues& values : outcome.notFinite)
            result.findings.push_back(findingOf(values, planned.plan.buffers.at(values.buffer), result.simulation));
    }
    checked.warnings = warningsOf(planned, checked, isWhole);
    return checked;
}

std::optional<BaselineComparison> compareWithBaseline(RunFlow& flow, const PreparedRun& run,
                                                      const std::stop_token& stop) {
    const auto rival =
        run.device.isSimulator() ? std::nullopt : findRival(flow.environment(), run, SetupField::Baseline, stop);
    if (!rival)
        return std::nullopt;
    const RaceResult race = LaunchScope::inField(SetupField::Baseline, "", [&] {
        return flow.race({&rival->run.planned->plan, 1}, run.input.project.timing, stop);
    });
    if (race.failure)
        throw failureOf(SetupField::Baseline, rival->name, *race.failure);
    return BaselineComparison{rival->name, judgeSpeedup(race.roundsUs.at(0), race.roundsUs.at(1))};
}

} // namespace kp

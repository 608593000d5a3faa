#include "core/run/guesses.h"

#include "core/setup/guess/guess.h"

#include <algorithm>

namespace kp {
namespace {

std::vector<FieldId> guessesAmong(std::span<const Provenance> origins, const KernelTraits& traits, bool doValuesCount) {
    std::vector<FieldId> fields;
    for (const Provenance& each : origins) {
        const bool isIdle = (each.id.field == SetupField::SharedBytes && !traits.usesDynamicShared) ||
                            (each.isOnlyData && traits.ignoresData && !doValuesCount);
        if (each.origin == FieldOrigin::Guess && !isIdle)
            fields.push_back(each.id);
    }
    return fields;
}

/// In the program, another kernel may have prepared a device variable that this one uses.
void addVariablesOfOtherKernels(const Run& run, std::vector<FieldId>& fields) {
    const std::vector<Provenance>& origins = run.planned->steps.front().origins;
    const bool isSourcesLaunch = !fieldsFrom(FieldOrigin::Source, origins).empty() && run.planned->steps.size() == 1;
    for (const DeviceVariable& variable : run.kernel.variables) {
        const FieldId id{SetupField::Symbol, variable.name};
        const auto uses = [&](const Kernel& kernel) {
            return std::ranges::count(kernel.traits.variableSymbols, variable.symbol) > 0;
        };
        if (isSourcesLaunch && uses(run.kernel) && std::ranges::count_if(run.build->kernels, uses) > 1 &&
            std::ranges::count(origins, id, &Provenance::id) == 0)
            fields.push_back(id);
    }
}

std::vector<FieldId> guessesOfPlan(const Run& run, bool doValuesCount) {
    const std::vector<PlannedStep>& steps = run.planned->steps;
    std::vector<FieldId> fields =
        guessesAmong(steps.front().origins, run.kernel.traits, doValuesCount || steps.size() > 1);
    addVariablesOfOtherKernels(run, fields);
    for (const KernelCall& call : run.plan().calls) {
        const FieldId step{SetupField::Step, std::to_string(call.step + 1)};
        if (call.step > 0 && std::ranges::count(fields, step) == 0 &&
            !guessesAmong(steps.at(call.step).origins, call.launch.traits, true).empty())
            fields.push_back(step);
    }
    return fields;
}

/// The others come from addresses and branches alone.
bool mayComeFromValues(const Finding& finding) {
    using enum FindingKind;
    return finding.kind == NotFinite || finding.kind == Fault || finding.kind == WarpMask || finding.kind == Assert ||
           finding.kind == DivisionByZero;
}

std::string describeLaunchOf(const Reference& reference) {
    const KernelLaunch& launch = reference.plan.first();
    const std::vector<FieldId> guesses = guessesBehind(reference);
    return fmt::format("<<<({}), ({}), {}>>>{}", toString(launch.grid), toString(launch.block), launch.sharedBytes,
                       guesses.empty() ? "" : ", with a guess for " + listFields(guesses));
}

} // namespace

std::vector<FieldId> guessesBehind(const Run& run, const Finding& finding) {
    return finding.kind == FindingKind::Unsupported ? std::vector<FieldId>()
                                                    : guessesOfPlan(run, mayComeFromValues(finding));
}

std::vector<FieldId> guessesBehind(const Run& run) {
    const std::vector<Finding>& findings = run.result.findings;
    if (std::ranges::any_of(findings, [](const Finding& each) { return each.kind != FindingKind::Unsupported; }))
        return guessesOfPlan(run, std::ranges::any_of(findings, mayComeFromValues));
    if (run.verdict() != RunVerdict::Wrong)
        return {};
    std::vector<FieldId> fields = guessesOfPlan(run, true);
    if (run.comparedWith && !guessesBehind(*run.comparedWith).empty())
        fields.push_back({SetupField::Reference, run.comparedWith->name});
    return fields;
}

std::vector<FieldId> guessesBehind(const Reference& reference) {
    return guessesAmong(reference.origins, reference.plan.first().traits, true);
}

std::string describeReference(const Reference& reference) {
    return fmt::format("The reference, {}, ran with {}.", reference.name,
                       reference.results ? "Python" : describeLaunchOf(reference));
}

std::string guessedLaunchOf(const Reference& baseline) {
    return guessesBehind(baseline).empty() ? "" : fmt::format("Its launch is {}.", describeLaunchOf(baseline));
}

std::string describeGuesses(std::span<const FieldId> fields) {
    return fields.empty() ? "" : fmt::format("This may rest on a guess: {}.", listFields(fields));
}

} // namespace kp

#include "core/sim/checks/reconciling.h"

#include <algorithm>

namespace kp::sim {
namespace {

using enum FindingKind;

bool isOfAddress(const Finding& finding) {
    return finding.kind == OutOfBounds || finding.kind == Misaligned;
}

bool isOfCheck(const Finding& finding) {
    return finding.kind == Race || finding.kind == Uninitialized || finding.kind == Barrier ||
           finding.kind == WarpMask || finding.kind == DivisionByZero || finding.kind == Overlap;
}

bool hasSamePlaceAsAny(std::span<const Finding> findings, const Finding& sought) {
    return std::any_of(findings.begin(), findings.end(), [&](const Finding& finding) {
        return finding.kind == sought.kind && ((finding.line == sought.line && finding.file == sought.file) ||
                                               (finding.otherLine == sought.line && finding.otherFile == sought.file));
    });
}

bool confirmsAll(std::span<const Finding> ofTwin, std::span<const Finding> findings) {
    return std::all_of(findings.begin(), findings.end(),
                       [&](const Finding& finding) { return hasSamePlaceAsAny(ofTwin, finding); });
}

/// For a twin that ran the same blocks to their end. A bad address is real whoever made it, so such a finding goes
/// only where the twin has one of its kind on a truer line.
void dropUnconfirmed(std::vector<Finding>& findings, std::span<const Finding> ofTwin) {
    std::erase_if(findings, [&](const Finding& finding) {
        const auto isOfItsKind = [&](const Finding& other) { return other.kind == finding.kind; };
        return !hasSamePlaceAsAny(ofTwin, finding) &&
               (isOfCheck(finding) || (isOfAddress(finding) && std::any_of(ofTwin.begin(), ofTwin.end(), isOfItsKind)));
    });
}

/// Anything else that goes wrong in the twin may be due to the blocks that it leaves out.
void addFindingsOfTwin(std::vector<Finding>& findings, std::vector<Finding> ofTwin) {
    // Only the twin knows where an undefined value matters.
    std::erase_if(findings,
                  [&](const Finding& each) { return each.kind == Uninitialized && hasSamePlaceAsAny(ofTwin, each); });
    std::erase_if(ofTwin, [&](const Finding& finding) {
        return !(isOfAddress(finding) || isOfCheck(finding)) || hasSamePlaceAsAny(findings, finding);
    });
    findings.insert(findings.end(), ofTwin.begin(), ofTwin.end());
    sortFindings(findings);
}

RunResult runTwinFor(SimulationResult& optimised, const TwinRun& runTwin, const SimulationOptions& options) {
    // Long enough for unoptimised code, but not for a wait on a block that is left out.
    RunResult result = runTwin(options, 2 + optimised.milliseconds / 1000 * 20);
    optimised.milliseconds += result.simulation.value().milliseconds;
    return result;
}

} // namespace

void reconcileWithTwin(RunResult& optimised, bool needsAllBlocks, const TwinRun& runTwin, LineCoverage known) {
    constexpr std::uint64_t affordableSteps = 50'000; // Of the optimised build.
    SimulationResult& simulation = optimised.simulation.value();
    for (const Finding& finding : optimised.findings) {
        if (finding.kind == Uninitialized && finding.culprit)
            simulation.suspects.push_back(finding.culprit->thread.block);
    }

    const auto runOn = [&](std::uint64_t blocks) {
        return runTwinFor(simulation, runTwin,
                          {.checks = true, .sampleBlocks = blocks, .suspects = simulation.suspects});
    };
    const std::uint64_t all = simulation.blocksRun;
    const std::uint64_t affordable = std::max<std::uint64_t>(2, affordableSteps / (1 + simulation.stepsRun / all));
    const std::uint64_t first = needsAllBlocks ? all : std::min(all, affordable);
    RunResult result = runOn(first);
    if (first < all && !confirmsAll(result.findings, optimised.findings))
        result = runOn(all);
    const SimulationResult& ofTwin = result.simulation.value();
    known.add(ofTwin.lines.value_or(LineCoverage()));
    if (ofTwin.blocksRun == all && result.isCompleted) {
        dropUnconfirmed(optimised.findings, result.findings);
        simulation.lines = std::move(known);
    } else if (first < all) {
        findLinesWithTwin(optimised, runTwin, std::move(known));
    }
    addFindingsOfTwin(optimised.findings, std::move(result.findings));
}

void findLinesWithTwin(RunResult& optimised, const TwinRun& runTwin, LineCoverage known) {
    SimulationResult& simulation = optimised.simulation.value();
    if (!known.notRun.empty()) {
        const RunResult whole =
            runTwinFor(simulation, runTwin, {.sampleBlocks = simulation.blocksRun, .recordsLines = true});
        if (!whole.isCompleted)
            return;
        known.add(whole.simulation.value().lines.value_or(LineCoverage()));
    }
    simulation.lines = std::move(known);
}

void dropEchoesOfRaces(std::vector<Finding>& findings) {
    const std::vector<Finding> all = findings;
    std::erase_if(findings, [&](const Finding& finding) {
        return finding.kind == Uninitialized && std::any_of(all.begin(), all.end(), [&](const Finding& race) {
                   return (race.kind == Race || race.kind == AsyncRace) && race.line == finding.line &&
                          race.file == finding.file && race.line != race.otherLine;
               });
    });
}

} // namespace kp::sim

#include "core/device/run_result.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/base/units.h"

#include <algorithm>
#include <fmt/format.h>

namespace kp {

void sortFindings(std::vector<Finding>& findings) {
    std::ranges::stable_sort(findings, {}, [](const Finding& each) {
        return std::tuple(each.kind == FindingKind::Deadlock, std::string_view(each.file), each.line);
    });
}

std::string_view describeOtherPlace(FindingKind kind) {
    switch (kind) {
    case FindingKind::Race:
    case FindingKind::MissingFence:
    case FindingKind::AsyncRace:
        return "The other access is here.";
    case FindingKind::MissingWait:
        return "The asynchronous work starts here.";
    case FindingKind::AsyncFence:
        return "The fence must come after this.";
    case FindingKind::Mbarrier:
        return "The barrier is set up, or told what to expect, here.";
    case FindingKind::AbsentBlock:
        return "The other block exits here.";
    case FindingKind::Uninitialized:
    case FindingKind::WarpMask:
        return "The value matters here.";
    case FindingKind::Overlap:
        return "It was overwritten here.";
    case FindingKind::HostPointer:
        return "The kernel uses the pointer here.";
    case FindingKind::UseAfterFree:
        return "It was freed here.";
    case FindingKind::DevicePointer:
    case FindingKind::BadCopy:
        return "It was allocated here.";
    default:
        return "Other threads wait here.";
    }
}

void Finding::setLaunch(std::uint64_t launch) {
    if (culprit)
        culprit->thread.launch = launch;
    if (culprit && culprit->other)
        culprit->other->launch = launch;
}

void mergeFindings(std::vector<Finding>& findings, std::vector<Finding> later) {
    const auto earlier = std::ssize(findings);
    for (Finding& finding : later) {
        const auto end = findings.begin() + earlier;
        const auto same = std::find_if(findings.begin(), end, [&](const Finding& each) {
            return std::tie(each.kind, each.file, each.line, each.otherLine) ==
                   std::tie(finding.kind, finding.file, finding.line, finding.otherLine);
        });
        if (same != end)
            same->count += finding.count;
        else
            findings.push_back(std::move(finding));
    }
}

std::span<const SourceLine> linesNotRunOf(const RunResult& result) {
    return result.simulation && result.simulation->lines ? result.simulation->lines->notRun
                                                         : std::span<const SourceLine>();
}

void appendResult(RunResult& whole, RunResult next, const std::string& when) {
    whole.isCompleted = next.isCompleted;
    for (Finding& finding : next.findings)
        finding.message += when.empty() ? "" : fmt::format(" That was {}.", when);
    mergeFindings(whole.findings, std::move(next.findings));
    mergeFindings(whole.hints, std::move(next.hints));
    whole.isOutputCut = whole.isOutputCut || whole.output.size() + next.output.size() > limits::printfBytes;
    whole.output += whole.isOutputCut ? "" : next.output;
    whole.isOutputCut = whole.isOutputCut || next.isOutputCut;
    whole.assertOutput += next.assertOutput;

    SimulationResult& sum = whole.simulation.value();
    const SimulationResult& part = next.simulation.value();
    for (const auto first : {&SimulationResult::firstNaN, &SimulationResult::firstInfinity}) {
        if (!(sum.*first) && (sum.*first = part.*first) && !when.empty())
            (sum.*first)->event += fmt::format(" ({})", when);
    }
    sum.blocksRun += part.blocksRun;
    sum.stepsRun += part.stepsRun;
    sum.milliseconds += part.milliseconds;
    sum.usedIllegalAddress = sum.usedIllegalAddress || part.usedIllegalAddress;
    sum.spunInVain = part.spunInVain;
    sum.hostWrites.insert(sum.hostWrites.end(), part.hostWrites.begin(), part.hostWrites.end());
    for (const Dim3& block : part.suspects) {
        if (std::ranges::count(sum.suspects, block) == 0)
            sum.suspects.push_back(block);
    }
    sum.isSampled = sum.isSampled || part.isSampled;
    if (part.profile)
        (sum.profile ? *sum.profile : sum.profile.emplace()).add(*part.profile);
    if (part.lines)
        (sum.lines ? *sum.lines : sum.lines.emplace()).add(*part.lines);
}

std::string describeCutOutput() {
    return fmt::format("The kernel printed more than the limit of {} or {}, so part of its output is missing.",
                       formatBytes(limits::printfBytes), counted(limits::printfCalls, "call"));
}

} // namespace kp

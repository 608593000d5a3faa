#include "core/sim/checks/reconciling.h"

#include <algorithm>

namespace kp::sim {
namespace {

using enum FindingKind;

bool isOfAddress(const Finding& finding) {
    return finding.kind == OutOfBounds || finding.kind == Misaligned;
}

bool isOfCheck(const Finding& finding) {
    return finding.kind == Race || finding.kind == Uninitialized || finding.kind == Barrier || finding.kind == WarpMask;
}

bool hasSamePlaceAsAny(std::span<const Finding> findings, const Finding& sought) {
    return std::any_of(findings.begin(), findings.end(), [&](const Finding& finding) {
        return finding.kind == sought.kind && ((finding.line == sought.line && finding.file == sought.file) ||
                                               (finding.otherLine == sought.line && finding.otherFile == sought.file));
    });
}

} // namespace

bool confirmsAll(std::span<const Finding> ofTwin, std::span<const Finding> findings) {
    return std::all_of(findings.begin(), findings.end(),
                       [&](const Finding& finding) { return hasSamePlaceAsAny(ofTwin, finding); });
}

void dropUnconfirmed(std::vector<Finding>& findings, std::span<const Finding> ofTwin) {
    std::erase_if(findings, [&](const Finding& finding) {
        const auto isOfItsKind = [&](const Finding& other) { return other.kind == finding.kind; };
        return !hasSamePlaceAsAny(ofTwin, finding) &&
               (isOfCheck(finding) || (isOfAddress(finding) && std::any_of(ofTwin.begin(), ofTwin.end(), isOfItsKind)));
    });
}

/// Anything else that goes wrong in the twin may be due to the blocks that it leaves out.
void addFindingsOfTwin(std::vector<Finding>& findings, std::vector<Finding> ofTwin) {
    std::erase_if(ofTwin, [&](const Finding& finding) {
        return !(isOfAddress(finding) || isOfCheck(finding)) || hasSamePlaceAsAny(findings, finding);
    });
    findings.insert(findings.end(), ofTwin.begin(), ofTwin.end());
    std::stable_sort(findings.begin(), findings.end(), [](const Finding& left, const Finding& right) {
        return std::tie(left.file, left.line) < std::tie(right.file, right.line);
    });
}

void dropEchoesOfRaces(std::vector<Finding>& findings) {
    const std::vector<Finding> all = findings;
    std::erase_if(findings, [&](const Finding& finding) {
        return finding.kind == Uninitialized && std::any_of(all.begin(), all.end(), [&](const Finding& race) {
                   return race.kind == Race && race.line == finding.line && race.file == finding.file &&
                          race.line != race.otherLine;
               });
    });
}

} // namespace kp::sim

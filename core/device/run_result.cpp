#include "core/device/run_result.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/base/units.h"

#include <algorithm>
#include <fmt/format.h>

namespace kp {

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

std::string describeCutOutput() {
    return fmt::format("The kernel printed more than the limit of {} or {}, so part of its output is missing.",
                       formatBytes(limits::printfBytes), counted(limits::printfCalls, "call"));
}

} // namespace kp

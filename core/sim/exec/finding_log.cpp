#include "core/sim/exec/finding_log.h"

#include "core/base/limits.h"
#include "core/sim/exec/launch.h"

#include <algorithm>

namespace kp::sim {

FindingLog::Entry& FindingLog::entryFor(const FindingKey& key) {
    return m_entries[{key.kind, std::min(key.site, key.otherSite), std::max(key.site, key.otherSite)}];
}

void FindingLog::merge(const FindingLog& other) {
    for (const auto& [place, theirs] : other.m_entries) {
        Entry& ours = m_entries[place];
        const std::uint64_t count = ours.count + theirs.count;
        if (ours.count == 0 || theirs.block < ours.block)
            ours = theirs;
        ours.count = count;
    }
}

std::vector<Finding> FindingLog::findings(const Launch& launch) const {
    const Program& program = launch.program;
    const auto idOf = [&](const ThreadNumber& number) {
        return ThreadId{0, launch.indexOf(number.block), coordinatesOf(number.thread, launch.geometry.block)};
    };
    std::vector<Finding> findings;
    for (const auto& [place, entry] : m_entries) {
        const SourceLine& site = program.sites[entry.key.site];
        const SourceLine& other = program.sites[entry.key.otherSite];
        findings.push_back({entry.key.kind, entry.message, site.file, site.line, other.file, other.line, entry.count});
        if (const FindingKey& key = entry.key; key.thread)
            findings.back().culprit = {idOf(*key.thread),
                                       key.otherThread ? std::optional(idOf(*key.otherThread)) : std::nullopt,
                                       entry.array, key.offset, entry.stepsTaken};
    }
    sortFindings(findings);
    findings.resize(std::min(findings.size(), limits::diagnostics));
    return findings;
}

} // namespace kp::sim

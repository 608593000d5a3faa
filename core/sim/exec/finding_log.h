#pragma once

#include "core/device/run_result.h"
#include "core/sim/exec/program.h"

namespace kp::sim {

struct FindingKey {
    FindingKind kind = FindingKind::Fault;
    Site site = 0;
    Site otherSite = 0;
};

/// Findings, merged by kind and line. Of each it keeps the wording from the earliest block, so that the report does
/// not depend on how blocks were spread over threads. One thread uses it at a time.
class FindingLog {
public:
    /// `word()` gives the message, and is called only where that is kept.
    template <typename Word>
    void add(const FindingKey& key, std::uint64_t block, const Word& word) {
        Entry& entry = entryFor(key);
        if (entry.count++ == 0 || block < entry.block)
            entry = {key, block, entry.count, word()};
    }

    void merge(const FindingLog& other);
    /// By file and line.
    std::vector<Finding> findings(const Program& program) const;

private:
    struct Entry {
        FindingKey key;
        std::uint64_t block = 0;
        std::uint64_t count = 0;
        std::string message;
    };

    Entry& entryFor(const FindingKey& key);

    std::map<std::tuple<FindingKind, Site, Site>, Entry> m_entries;
};

} // namespace kp::sim

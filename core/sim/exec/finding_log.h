#pragma once

#include "core/device/run_result.h"
#include "core/sim/exec/program.h"

namespace kp::sim {

struct Launch;

/// A thread by the numbers that it and its block have in a launch.
struct ThreadNumber {
    std::uint64_t block = 0;
    unsigned thread = 0;
};

/// The kind and the sites tell findings apart. The rest is for their Culprit.
struct FindingKey {
    FindingKind kind = FindingKind::Fault;
    Site site = 0;
    Site otherSite = 0;
    std::optional<ThreadNumber> thread;
    std::optional<ThreadNumber> otherThread;
    std::string_view array;
    std::uint64_t offset = 0;
};

/// Findings, merged by kind and line. Of each it keeps the wording from the earliest block, so that the report does
/// not depend on how blocks were spread over threads. One thread uses it at a time.
class FindingLog {
public:
    /// `word()` gives the message, and is called only where that is kept.
    template <typename Word>
    void add(const FindingKey& key, std::uint64_t block, std::uint64_t stepsTaken, const Word& word) {
        Entry& entry = entryFor(key);
        if (entry.count++ == 0 || block < entry.block)
            entry = {key, block, entry.count, word(), std::string(key.array), stepsTaken};
    }

    void merge(const FindingLog& other);
    /// By file and line.
    std::vector<Finding> findings(const Launch& launch) const;

private:
    struct Entry {
        FindingKey key;
        std::uint64_t block = 0;
        std::uint64_t count = 0;
        std::string message;
        std::string array; ///< The key's own may be gone.
        std::uint64_t stepsTaken = 0;
    };

    Entry& entryFor(const FindingKey& key);

    std::map<std::tuple<FindingKind, Site, Site>, Entry> m_entries;
};

} // namespace kp::sim

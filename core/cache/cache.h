#pragma once

#include "core/cache/entry.h"

#include <list>
#include <memory>

namespace kp {

struct CacheLookup {
    std::shared_ptr<const CacheEntry> entry; ///< Null on a miss.
    bool isFromMemory = false;
    bool isDraft = false; ///< It was kept by keepDraft(), and has not been stored since.
    bool sawDamage = false;
    std::vector<std::string> changedHeaders; ///< On a miss, against some entry of the same key.
};

/// A phrase for each that is no longer as it was: "common.cuh changed", "config.h is new".
std::vector<std::string> describeChanges(std::span<const Dependency> dependencies, SourceFiles& files);

/// Finds and stores entries, in memory and on disk. Any number of processes may share a root; one object belongs to
/// one thread. Both levels hash every dependency on every look-up, and trust neither sizes nor times.
class Cache {
public:
    static constexpr std::size_t defaultMemoryBytes = 64U << 20U;
    /// Without this, a long spell of editing would fill the budget with small builds that nobody asks for again.
    static constexpr std::size_t mostEntriesInMemory = 64;

    explicit Cache(fs::path root, std::size_t memoryBytes = defaultMemoryBytes)
        : m_root(std::move(root)), m_memoryBudget(memoryBytes) {}

    const fs::path& root() const { return m_root; }

    /// Never fails: whatever cannot be read is a miss. Counts a hit, unless it finds a draft.
    CacheLookup find(const CacheKey& key, SourceFiles& files);
    /// The same, but counts nothing.
    CacheLookup findUncounted(const CacheKey& key, SourceFiles& files);

    /// Counts a miss, and evicts what the budget asks for.
    /// Returns a warning when the disk would not take the entry, which is then kept in memory alone.
    std::optional<std::string> store(CacheEntry entry);

    /// In memory alone, and in no statistics.
    void keepDraft(CacheEntry entry);

private:
    struct Resident {
        std::shared_ptr<const CacheEntry> entry;
        std::optional<fs::path> file;
        bool isDraft = false;
    };

    CacheLookup findInMemory(const CacheKey& key, SourceFiles& files);
    CacheLookup findOnDisk(const CacheKey& key, SourceFiles& files);
    void writeToDisk(ByteView bytes, const fs::path& file) const;
    void remember(Resident resident);

    fs::path m_root;
    std::size_t m_memoryBudget;
    std::list<Resident> m_residents; ///< The most recently used comes first.
};

} // namespace kp

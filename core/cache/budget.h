#pragma once

#include "core/cache/item.h"

/// Keeping our own cache within its budget, which is stored in its folder so that every process agrees. A full scan
/// lists the cache, sweeps it and evicts. Between scans a size log adds up what was stored. That only says when to
/// scan: no entry is ever evicted because of it.
namespace kp {

/// Beyond either, a store evicts the least recently used entries that are not pinned. 0 means no limit.
struct CacheBudget {
    std::uint64_t bytes = 2ULL << 30U;
    std::uint64_t entries = 20'000;

    bool operator==(const CacheBudget&) const = default;
};

CacheBudget readBudget(const fs::path& root);
/// Also evicts down to it. Gives the number of entries that went.
std::size_t setBudget(const fs::path& root, const CacheBudget& budget);
/// To be called after each store. It spares that file, and never fails.
void keepBudget(const fs::path& root, const fs::path& storedFile, std::uint64_t storedBytes);

/// The ids of the pinned entries, sorted.
std::vector<std::string> readPins(const fs::path& root);
/// Throws Error for another tool's item.
void setPinned(const CacheItem& item, bool isPinned);

/// Removes the temporary files that killed writers left over an hour ago, and empty folders. Gives how many files.
std::size_t sweepCache(const fs::path& root);

} // namespace kp

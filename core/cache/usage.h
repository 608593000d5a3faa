#pragma once

#include "core/base/files.h"

/// What the cache counts of its own work.
namespace kp {

struct CacheUsage {
    std::uint64_t hits = 0;
    std::uint64_t misses = 0;
    double millisecondsSaved = 0; ///< The compile times of all hits.
    std::uint64_t evictions = 0;
};

CacheUsage readUsage(const fs::path& root);
void resetUsage(const fs::path& root);

// These three never fail, and take no lock.
void countHit(const fs::path& root, double millisecondsSaved);
void countMiss(const fs::path& root);
void noteEvictions(const fs::path& root, std::span<const std::string> ids);

enum class RemovalCause { Evicted, Purged, Unknown };

/// What became of an entry that was stored at that time since the epoch, and is no longer there.
RemovalCause removalOf(const fs::path& root, std::string_view id, std::chrono::nanoseconds storedAt);

} // namespace kp

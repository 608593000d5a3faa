#pragma once

#include "core/base/files.h"

/// What the cache notes of its own work. readUsage() in upkeep.h gives the sums. None of it fails or takes a lock.
namespace kp {

void countHit(const fs::path& root, double millisecondsSaved);
void countMiss(const fs::path& root);
void noteEvictions(const fs::path& root, std::span<const std::string> ids);

enum class RemovalCause { Evicted, Purged, Unknown };

/// What became of an entry that was stored at that time since the epoch, and is no longer there.
RemovalCause removalOf(const fs::path& root, std::string_view id, std::chrono::nanoseconds storedAt);

} // namespace kp

#pragma once

#include "app/kpad/report.h"
#include "core/cache/budget.h"
#include "core/cache/lookup.h"
#include "core/worker/environment.h"

/// How `kpad cache` shows items.
namespace kp::cli {

/// "3 entries, 12 KiB".
std::string describeTotals(const Amount& totals);
Amount totalsOf(const ItemSelection& items);

Json itemJson(const CacheItem& item);
/// A table, or the JSON's `entries`. Either is written as it is made, since there may be hundreds of thousands.
void reportItems(const ItemSelection& items, Report& report);

void reportStats(const ItemSelection& items, std::span<const CacheRoot> roots, Report& report);
void reportBudget(const CacheBudget& budget, Report& report);

/// All that is known of one item. Fails the report for a damaged one.
void reportDetails(const Environment& environment, const CacheItem& item, Report& report);

} // namespace kp::cli

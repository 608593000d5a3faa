#pragma once

#include "core/cache/purge.h"

#include <map>

/// Choosing among the items of caches, and adding them up.
namespace kp {

struct CacheListing {
    std::vector<CacheRoot> roots;
    std::vector<CacheItem> items; ///< The most recently used comes first.
    std::vector<std::string> notices;
};

/// A folder that the user named. Without their word on whose it is, it is the tool's whose usual place it is, if any.
/// Throws Error unless it is a folder.
CacheRoot rootAt(const fs::path& folder, std::optional<Tool> tool, const fs::path& ownRoot);

CacheListing listCaches(std::vector<CacheRoot> roots);

/// Each name is the start of an id, or an item's path. A file that is under none of the roots is added to the listing,
/// which ends earlier selections from it. Throws Error for a name that fits no item, or several ids.
ItemSelection findNamedItems(CacheListing& listing, std::span<const std::string> names);

ItemSelection selectAll(std::span<const CacheItem> items);

enum class Copies { All, AllButLatestUsed };

/// The items whose code another of `items` has too, in their order. Damaged ones do not count.
ItemSelection selectDuplicates(const ItemSelection& items, Copies copies);

/// Whether Kernelpad keeps entries in this very folder, or has yet to.
bool isOwnCache(const CacheRoot& root);
/// Names the --root for those that lie too deep under their own to be purged. Empty where there is none.
std::string adviseRoots(const ItemSelection& items);
/// Throws Error, saying what to do instead, for a root that holds files but is not itself a cache.
void requirePurgeableRoot(const CacheListing& listing, const CacheRoot& root);

struct ItemTotals {
    std::size_t count = 0;
    std::uint64_t bytes = 0;
};

struct AgeBand {
    std::string_view name;
    std::chrono::seconds below;
};

inline constexpr std::array<AgeBand, 6> ageBands{{{"day", std::chrono::days(1)},
                                                  {"week", std::chrono::days(7)},
                                                  {"month", std::chrono::days(30)},
                                                  {"quarter", std::chrono::days(90)},
                                                  {"year", std::chrono::days(365)},
                                                  {"older", std::chrono::seconds::max()}}};

struct CacheSummary {
    ItemTotals all;
    std::size_t stale = 0;
    std::size_t damaged = 0;
    std::size_t pinned = 0;
    std::map<Tool, ItemTotals> byTool;
    std::map<std::string, ItemTotals> byTarget; ///< Without those whose target is unknown.
    std::array<ItemTotals, ageBands.size()> byAge;
};

CacheSummary summarise(const ItemSelection& items, std::int64_t now);

} // namespace kp

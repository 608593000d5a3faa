#pragma once

#include "core/cache/query.h"

/// Finding the folders and items that a user names. All of it blocks on the disk.
namespace kp {

struct ScannedCaches {
    std::vector<CacheRoot> roots;
    std::vector<CacheItem> items; ///< The most recently used comes first.
    std::vector<std::string> notices;
};

/// A folder that the user named. Unless they say whose it is, it is the tool's whose usual place it is, if any.
/// Throws Error unless it is a folder.
CacheRoot rootAt(const fs::path& folder, std::optional<Tool> tool, const fs::path& ownRoot);

ScannedCaches listCaches(std::vector<CacheRoot> roots);

/// Each name is the start of an id, or an item's path. A file that is under none of the roots is added to the listing,
/// which ends earlier selections from it. Throws Error for a name that fits no item, or several ids.
ItemSelection findNamedItems(ScannedCaches& listing, std::span<const std::string> names);

/// The entry whose folder this is, or holds this file as one of its own. Such a file is no loose binary: a tool can
/// fail on an entry that is partly gone.
std::optional<CacheItem> entryAround(const fs::path& path);

/// Whether Kernelpad keeps entries in this very folder, or has yet to.
bool isOwnCache(const CacheRoot& root);
/// Names the --root for those that lie too deep under their own to be purged. Empty where there is none.
std::string adviseRoots(const ItemSelection& items);
/// Throws Error, saying what to do instead, for a root that holds files but is not itself a cache.
void requirePurgeableRoot(const ScannedCaches& listing, const CacheRoot& root);

} // namespace kp

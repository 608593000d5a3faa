#include "core/cache/query.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/cache/item_at.h"
#include "core/cache/layout.h"
#include "core/cache/scan.h"

#include <algorithm>
#include <set>

namespace kp {
namespace {

bool isSameFile(const fs::path& left, const fs::path& right) {
    std::error_code ignored;
    return fs::equivalent(left, right, ignored);
}

std::size_t findByPath(std::vector<CacheItem>& items, const fs::path& path) {
    const auto placeOf = [&](const fs::path& wanted) {
        return std::find_if(items.begin(), items.end(), [&](const auto& each) { return liesAt(each, wanted); });
    };
    auto listed = placeOf(path);
    if (listed != items.end() && listed->tool != Tool::Loose)
        return listed - items.begin();
    auto item = itemAt(path);
    if (!item)
        throw badInput("{} is neither a cache entry nor a CUBIN, PTX or fatbin file.", path.string());
    listed = placeOf(item->path());
    if (listed == items.end())
        listed = items.insert(listed, std::move(*item));
    return listed - items.begin();
}

/// Several where copies of one cache are among the roots.
std::vector<std::size_t> findById(std::span<const CacheItem> items, std::string_view prefix) {
    std::vector<std::size_t> places;
    std::set<std::string_view> ids;
    for (std::size_t place = 0; place < items.size() && !prefix.empty(); ++place) {
        if (items[place].id.starts_with(prefix)) {
            places.push_back(place);
            ids.insert(items[place].id);
        }
    }
    if (ids.size() > 1)
        throw badInput("The ids of {} entries start with {}. Give more of the id.", ids.size(), quote(prefix));
    return places;
}

std::string asShellWord(const std::string& text) {
    const auto isPlain = [](char each) { return isIdentifierCharacter(each) || contains("/.-+", {&each, 1}); };
    return std::all_of(text.begin(), text.end(), isPlain) ? text : "'" + replaceAll(text, "'", R"('\'')") + "'";
}

void addTo(ItemTotals& totals, const CacheItem& item) {
    ++totals.count;
    totals.bytes += item.bytes;
}

} // namespace

CacheRoot rootAt(const fs::path& folder, std::optional<Tool> tool, const fs::path& ownRoot) {
    std::error_code ignored;
    if (!fs::is_directory(folder, ignored))
        throw badInput("{} is not a folder.", folder.empty() ? "''" : folder.string());
    for (const CacheRoot& usual : findCacheRoots(ownRoot)) {
        if (!tool && isSameFile(usual.folder, folder))
            tool = usual.tool;
    }
    return {absolutePath(folder), tool};
}

CacheListing listCaches(std::vector<CacheRoot> roots) {
    CacheListing listing{.roots = std::move(roots)};
    listing.items = listItems(listing.roots, listing.notices);
    return listing;
}

ItemSelection findNamedItems(CacheListing& listing, std::span<const std::string> names) {
    std::set<std::size_t> places;
    for (const std::string& name : names) {
        const std::vector<std::size_t> byId = findById(listing.items, toLower(name));
        places.insert(byId.begin(), byId.end());
        if (!byId.empty())
            continue;
        std::error_code ignored;
        if (fs::exists(fs::symlink_status(name, ignored)))
            places.insert(findByPath(listing.items, absolutePath(name)));
        else if (name.find_first_of("./") != std::string::npos)
            throw badInput("{} does not exist.", name);
        else
            throw badInput("No entry's id starts with {}. 'kpad cache list' shows the ids; for another tool's, add "
                           "--all-tools or --root.",
                           quote(name));
    }
    ItemSelection named;
    for (const std::size_t place : places)
        named.push_back(&listing.items[place]);
    return named;
}

ItemSelection selectAll(std::span<const CacheItem> items) {
    ItemSelection all(items.size());
    std::transform(items.begin(), items.end(), all.begin(), [](const CacheItem& item) { return &item; });
    return all;
}

ItemSelection selectDuplicates(const ItemSelection& items, Copies copies) {
    struct Group {
        std::size_t size = 0;
        const CacheItem* latest = nullptr;
    };
    ItemSelection duplicates = items;
    std::erase_if(duplicates,
                  [](const CacheItem* item) { return item->codeHash == 0 || item->state == EntryState::Damaged; });
    std::unordered_map<std::uint64_t, Group> groups;
    for (const CacheItem* item : duplicates) {
        Group& group = groups[item->codeHash];
        if (++group.size == 1 || item->lastUsedAt > group.latest->lastUsedAt)
            group.latest = item;
    }
    std::erase_if(duplicates, [&](const CacheItem* item) {
        const Group& group = groups[item->codeHash];
        return group.size == 1 || (copies == Copies::AllButLatestUsed && item == group.latest);
    });
    return duplicates;
}

bool isOwnCache(const CacheRoot& root) {
    if (root.tool)
        return root.tool == Tool::Kernelpad;
    std::error_code ignored;
    const fs::path entries = entriesFolder(root.folder);
    // cuda.core has a folder of that name too, with files where ours has folders.
    const std::vector<fs::path> shards = listShards(root.folder);
    return fs::is_directory(entries, ignored) &&
           (fs::is_directory(upkeepFolder(root.folder), ignored) || fs::is_empty(entries, ignored) ||
            std::any_of(shards.begin(), shards.end(),
                        [](const auto& each) { return !listKeyFoldersOf(each).empty(); }));
}

std::string adviseRoots(const ItemSelection& items) {
    constexpr std::size_t mostNamed = 16;
    std::string advice;
    for (const fs::path& root : rootsToPurge(items, mostNamed))
        advice += " --root " + asShellWord(root.native());
    return advice.empty() ? "" : "To purge the caches inside, give" + advice;
}

void requirePurgeableRoot(const CacheListing& listing, const CacheRoot& root) {
    ItemSelection strangers;
    std::map<const CacheRoot*, bool> isThisRoot;
    for (const CacheItem& item : listing.items) {
        const auto [known, isNew] = isThisRoot.try_emplace(item.root.get());
        if (isNew)
            known->second = isSameFile(item.root->folder, root.folder);
        if (known->second && item.isPurgeable)
            return;
        if (known->second)
            strangers.push_back(&item);
    }
    std::error_code ignored;
    if ((strangers.empty() && (root.tool || fs::is_empty(root.folder, ignored))) || isOwnCache(root))
        return;
    std::string advice = adviseRoots(strangers);
    const auto isLoose = [](const CacheItem* item) { return item->tool == Tool::Loose; };
    if (!strangers.empty() && std::all_of(strangers.begin(), strangers.end(), isLoose))
        advice = "If a tool wrote these binaries, say which with --tool NAME; otherwise name each one to remove.";
    else if (!strangers.empty() && advice.empty())
        advice = fmt::format("Entries such as {} lie in a home folder, a source tree or among other files.",
                             (*std::find_if_not(strangers.begin(), strangers.end(), isLoose))->path().string());
    throw badInput("{} is not a Kernelpad cache, nor itself another tool's, so nothing in it is purged.{}{}",
                   root.folder.string(), advice.empty() ? "" : " ", advice);
}

CacheSummary summarise(const ItemSelection& items, std::int64_t now) {
    CacheSummary summary;
    for (const CacheItem* item : items) {
        addTo(summary.all, *item);
        summary.stale += item->state == EntryState::Stale ? 1 : 0;
        summary.damaged += item->state == EntryState::Damaged ? 1 : 0;
        summary.pinned += item->isPinned ? 1 : 0;
        addTo(summary.byTool[item->tool], *item);
        if (!item->target.empty())
            addTo(summary.byTarget[item->target], *item);
        const auto* band = std::find_if(ageBands.begin(), ageBands.end() - 1, [&](const AgeBand& each) {
            return now - item->lastUsedAt < each.below.count();
        });
        addTo(summary.byAge.at(band - ageBands.begin()), *item);
    }
    return summary;
}

} // namespace kp

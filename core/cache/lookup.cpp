#include "core/cache/lookup.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/cache/foreign/located_entry.h"
#include "core/cache/layout.h"
#include "core/cache/scan.h"

#include <algorithm>
#include <set>

namespace kp {
namespace {

/// Whether `path` is the item's main file or its folder. A link is not the item that it leads to, but a link among
/// the folders above may be followed.
bool liesAt(const CacheItem& item, const fs::path& path) {
    std::error_code ignored;
    return item.relativePath.ends_with(path.filename().native()) && item.path().filename() == path.filename() &&
           fs::equivalent(item.path().parent_path(), path.parent_path(), ignored);
}

std::optional<CacheItem> findInParent(const fs::path& path) {
    std::optional<CacheItem> found;
    std::stop_source stop;
    const auto look = [&](ScanChanges changes) {
        for (CacheItem& item : changes.items) {
            if (liesAt(item, path) && stop.request_stop())
                found = std::move(item);
        }
    };
    try {
        CacheScanner({{path.parent_path()}}, CacheScanner::Scans::One).scan(look, stop.get_token());
    } catch (const Error& failure) {
        if (failure.kind() != ErrorKind::Cancelled)
            throw;
    }
    return found;
}

/// Spares a scan of the folder above, which may be a whole home folder.
bool isNamedLikeAnEntry(const fs::path& folder) {
    const auto cache = Folder::open(folder.parent_path());
    const FolderChild child{folder.filename(), NodeKind::Folder};
    const auto readers = foreign::toolReaders();
    return cache && std::any_of(readers.begin(), readers.end(), [&](const foreign::Reader* reader) {
               return reader->roleOf(*cache, {}, child) == foreign::Role::Entry;
           });
}

/// The top of the cache that holds the item; nothing where it is gone or out of reach.
std::optional<Folder> cacheOf(const CacheItem& item) {
    try {
        const auto root = Folder::open(item.root->folder);
        std::optional<foreign::LocatedEntry> located;
        if (root && located.emplace(*root, item).entry() != nullptr)
            return located->cache().reopen();
    } catch (const Error&) {
    }
    return std::nullopt;
}

/// For items that are not purgeable under their own root: the folders under which they would be, at most `count`.
std::vector<fs::path> rootsToPurge(std::span<const CacheItem* const> items, std::size_t count) {
    constexpr std::size_t mostCaches = 100;
    std::vector<std::pair<Tool, std::string>> judged;
    std::vector<fs::path> roots;
    foreign::ReadContext context;
    for (const CacheItem* item : items) {
        if (item->isPurgeable || item->tool == Tool::Loose || roots.size() == count || judged.size() == mostCaches)
            continue;
        const std::string path = item->path();
        const auto holdsIt = [&](const auto& each) {
            return each.first == item->tool && path.starts_with(each.second);
        };
        const auto cache = std::none_of(judged.begin(), judged.end(), holdsIt) ? cacheOf(*item) : std::nullopt;
        if (!cache)
            continue;
        judged.emplace_back(item->tool, cache->pathOf(""));
        foreign::OwnerCheck owner(*cache, foreign::toolsNamedBy({cache->path()}), context);
        if (owner.isCacheOf(foreign::readerOf(item->tool)) &&
            std::count(roots.begin(), roots.end(), cache->path()) == 0)
            roots.emplace_back(cache->path());
    }
    std::sort(roots.begin(), roots.end());
    return roots;
}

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
    auto item = entryAround(path);
    if (!item && regularFileStatus(path))
        item = findInParent(path);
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

} // namespace

std::optional<CacheItem> entryAround(const fs::path& path) {
    std::error_code error;
    const bool isFile = regularFileStatus(path).has_value();
    const fs::path folder = isFile ? fs::canonical(path.parent_path(), error) : (path / "").parent_path();
    auto entry = !error && isNamedLikeAnEntry(folder) ? findInParent(folder) : std::nullopt;
    if (!entry || !isFile)
        return entry;
    const std::vector<fs::path> files = readContents(*entry).files;
    const auto isIt = [&](const fs::path& file) { return file.filename() == path.filename(); };
    return std::any_of(files.begin(), files.end(), isIt) ? entry : std::nullopt;
}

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

ScannedCaches listCaches(std::vector<CacheRoot> roots) {
    ScannedCaches listing{.roots = std::move(roots)};
    listing.items = listItems(listing.roots, &listing.notices);
    return listing;
}

ItemSelection findNamedItems(ScannedCaches& listing, std::span<const std::string> names) {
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

void requirePurgeableRoot(const ScannedCaches& listing, const CacheRoot& root) {
    ItemSelection unpurgeable;
    std::map<const CacheRoot*, bool> isThisRoot;
    for (const CacheItem& item : listing.items) {
        const auto [known, isNew] = isThisRoot.try_emplace(item.root.get());
        if (isNew)
            known->second = isSameFile(item.root->folder, root.folder);
        if (known->second && item.isPurgeable)
            return;
        if (known->second)
            unpurgeable.push_back(&item);
    }
    std::error_code ignored;
    if ((unpurgeable.empty() && (root.tool || fs::is_empty(root.folder, ignored))) || isOwnCache(root))
        return;
    std::string advice = adviseRoots(unpurgeable);
    const auto isLoose = [](const CacheItem* item) { return item->tool == Tool::Loose; };
    if (!unpurgeable.empty() && std::all_of(unpurgeable.begin(), unpurgeable.end(), isLoose))
        advice = "If a tool wrote these binaries, say which with --tool NAME; otherwise name each one to remove.";
    else if (!unpurgeable.empty() && advice.empty())
        advice = fmt::format("Entries such as {} lie in a home folder, a source tree or among other files.",
                             (*std::find_if_not(unpurgeable.begin(), unpurgeable.end(), isLoose))->path().string());
    throw badInput("{} is not a Kernelpad cache, nor itself another tool's, so nothing in it is purged.{}{}",
                   root.folder.string(), advice.empty() ? "" : " ", advice);
}

} // namespace kp

#include "core/cache/budget.h"

#include "core/base/error.h"
#include "core/base/log.h"
#include "core/base/shared_files.h"
#include "core/base/units.h"
#include "core/cache/journal.h"
#include "core/cache/layout.h"
#include "core/cache/usage.h"

#include <algorithm>

namespace kp {
namespace {

/// So few that listing them at every store costs less than a compile varies.
constexpr std::uint64_t tinyCacheEntries = 32;
/// Up to here eviction stops at the budget. A larger cache frees a tenth more, and so is seldom listed.
constexpr std::uint64_t smallCacheEntries = 500;
constexpr std::chrono::seconds lockPatience{1};

/// A record of the size log: one store, or what a scan left.
struct SizeRecord {
    std::uint64_t entries = 0;
    std::uint64_t bytes = 0;
    std::int64_t scannedAt = 0;  ///< Seconds since the epoch; 0 for a store.
    std::uint64_t fellShort = 0; ///< 1 where pins or permissions kept the scan from freeing enough.
};

struct StoredFile {
    std::string path;
    FileStamp stamp;
};

struct Contents {
    std::vector<StoredFile> entries;
    std::size_t sweptFiles = 0;
};

Journal sizeLogOf(const fs::path& root) {
    return Journal(upkeepFolder(root) / "ledger");
}

bool exceeds(const SizeRecord& total, const CacheBudget& budget) {
    return (budget.entries != 0 && total.entries > budget.entries) || (budget.bytes != 0 && total.bytes > budget.bytes);
}

bool isScanDue(const fs::path& root, const CacheBudget& budget) {
    SizeRecord sum;
    std::uint64_t stores = 0;
    for (const SizeRecord& each : sizeLogOf(root).readAll<SizeRecord>()) {
        sum = {sum.entries + each.entries, sum.bytes + each.bytes, std::max(sum.scannedAt, each.scannedAt),
               sum.fellShort + each.fellShort};
        stores += each.scannedAt == 0 ? 1 : 0;
    }
    constexpr std::int64_t day = 86'400;
    constexpr std::uint64_t mostStores = 10'000;
    const bool isOutdated =
        std::abs(secondsSinceEpoch() - sum.scannedAt) > day || stores > std::min(sum.entries / 4, mostStores);
    const bool canEvictionHelp = sum.fellShort == 0 || sum.entries <= smallCacheEntries;
    return sum.entries <= tinyCacheEntries || isOutdated || (exceeds(sum, budget) && canEvictionHelp);
}

bool removeIfAbandoned(const fs::path& file) {
    constexpr std::int64_t abandonedAfterSeconds = 3600;
    const auto status = AtomicFile::isTemporaryName(file.filename().native()) ? regularFileStatus(file) : std::nullopt;
    std::error_code ignored;
    return status && secondsSinceEpoch() - status->modifiedAt > abandonedAfterSeconds && fs::remove(file, ignored);
}

void removeIfEmpty(const fs::path& keyFolder) {
    std::error_code ignored;
    if (fs::remove(keyFolder, ignored)) // These succeed only on empty folders.
        fs::remove(keyFolder.parent_path(), ignored);
}

Contents listAndSweep(const fs::path& root) {
    Contents contents;
    for (const fs::path& shard : listShards(root)) {
        const std::vector<fs::path> folders = listKeyFoldersOf(shard);
        std::error_code ignored;
        if (folders.empty())
            fs::remove(shard, ignored);
        for (const fs::path& folder : folders) {
            const std::size_t before = contents.entries.size();
            for (const fs::directory_entry& file : listFolder(folder)) {
                if (!EntryName::parse(file.path().filename().native()))
                    contents.sweptFiles += removeIfAbandoned(file) ? 1 : 0;
                else if (const auto stamp = regularFileStamp(file))
                    contents.entries.push_back({file.path(), *stamp});
            }
            if (contents.entries.size() == before)
                removeIfEmpty(folder);
        }
    }
    for (const fs::path& folder : {upkeepFolder(root), historyFolder(root)}) {
        std::error_code ignored;
        if (fs::is_symlink(folder, ignored))
            break;
        for (const fs::directory_entry& file : listFolder(folder))
            contents.sweptFiles += removeIfAbandoned(file) ? 1 : 0;
    }
    return contents;
}

SizeRecord totalOf(std::span<const StoredFile> entries) {
    SizeRecord total{.entries = entries.size(), .scannedAt = secondsSinceEpoch()};
    for (const StoredFile& entry : entries)
        total.bytes += entry.stamp.bytes;
    return total;
}

/// Takes what it evicts off `total`, and gives how many.
std::size_t evict(const fs::path& root, std::vector<StoredFile> entries, const CacheBudget& goal,
                  const fs::path& spared, SizeRecord& total) {
    std::sort(entries.begin(), entries.end(), [](const StoredFile& left, const StoredFile& right) {
        return left.stamp.modifiedAt < right.stamp.modifiedAt;
    });
    std::vector<std::string> evicted;
    for (auto entry = entries.begin(); entry != entries.end() && exceeds(total, goal); ++entry) {
        const fs::path file = entry->path;
        std::string id = EntryName::parse(file.filename().native()).value_or(EntryName()).id;
        const auto stampNow = regularFileStamp(file);
        const bool wasJustUsed = stampNow && stampNow->modifiedAt != entry->stamp.modifiedAt;
        if (file == spared || wasJustUsed || regularFileStatus(pinsFolder(root) / id))
            continue;
        std::error_code error;
        if (fs::remove(file, error))
            evicted.push_back(std::move(id));
        if (error)
            continue;
        removeIfEmpty(file.parent_path());
        --total.entries;
        total.bytes -= entry->stamp.bytes;
    }
    total.fellShort = exceeds(total, goal) ? 1 : 0;
    noteEvictions(root, evicted);
    return evicted.size();
}

/// `stored` is empty where no store asked for it. The size log goes first, so that a scan that is killed is made
/// again, and a store during it is counted twice rather than never.
std::size_t scanAndEvict(const fs::path& root, const CacheBudget& budget, const fs::path& stored) {
    sizeLogOf(root).remove();
    Contents contents = listAndSweep(root);
    SizeRecord total = totalOf(contents.entries);
    const bool freesAhead = !stored.empty() && total.entries > smallCacheEntries && exceeds(total, budget);
    const CacheBudget goal =
        freesAhead ? CacheBudget{budget.bytes - budget.bytes / 10, budget.entries - budget.entries / 10} : budget;
    const std::size_t evicted =
        exceeds(total, goal) ? evict(root, std::move(contents.entries), goal, stored, total) : 0;
    sizeLogOf(root).append(recordOf(total));
    return evicted;
}

fs::path budgetFile(const fs::path& root) {
    return upkeepFolder(root) / "budget";
}

void writeSetting(const fs::path& file, ByteView contents) {
    std::error_code error;
    if (fs::create_directories(file.parent_path(), error); error)
        throw systemFailure("Cannot write in {}: {}.", file.parent_path().string(), error.message());
    writeFileAtomically(file, contents);
}

} // namespace

void keepBudget(const fs::path& root, const fs::path& storedFile, std::uint64_t storedBytes) {
    sizeLogOf(root).append(recordOf(SizeRecord{1, storedBytes}));
    if (!isScanDue(root, readBudget(root)))
        return;
    const FolderLock lock(entriesFolder(root), lockPatience);
    const CacheBudget budget = readBudget(root);
    if (lock.mayProceed() && isScanDue(root, budget)) // The holder that was waited for may have done it.
        scanAndEvict(root, budget, storedFile);
}

std::size_t sweepCache(const fs::path& root) {
    return listAndSweep(root).sweptFiles;
}

CacheBudget readBudget(const fs::path& root) {
    const std::vector<CacheBudget> records = Journal(budgetFile(root)).readAll<CacheBudget>();
    if (!records.empty())
        return records.back();
    if (!regularFileStatus(budgetFile(root)))
        return {};
    // The default may be far below what the user had chosen, and an eviction cannot be undone.
    log::warning("{} cannot be read. Nothing is evicted until a budget is set again.", budgetFile(root).string());
    return {0, 0};
}

std::size_t setBudget(const fs::path& root, const CacheBudget& budget) {
    writeSetting(budgetFile(root), Journal::frame(recordOf(budget)));
    std::error_code ignored;
    fs::create_directory(entriesFolder(root), ignored);       // By this a folder is known as a cache.
    const FolderLock lock(entriesFolder(root), lockPatience); // The user has asked, so it goes ahead either way.
    return scanAndEvict(root, budget, {});
}

std::vector<std::string> readPins(const fs::path& root) {
    std::vector<std::string> ids;
    for (const fs::directory_entry& file : listFolder(pinsFolder(root))) {
        if (isEntryId(file.path().filename().native()))
            ids.push_back(file.path().filename());
    }
    std::sort(ids.begin(), ids.end());
    return ids;
}

void setPinned(const CacheItem& item, bool isPinned) {
    if (item.tool != Tool::Kernelpad || !isEntryId(item.id))
        throw badInput("Only Kernelpad's own entries can be pinned, and {} is not one.", item.path().string());
    // The item's root may be a folder far above the cache.
    const fs::path root = item.path().parent_path().parent_path().parent_path().parent_path();
    const fs::path pin = pinsFolder(root) / item.id;
    if (isPinned)
        return writeSetting(pin, {});
    std::error_code error;
    if (fs::remove(pin, error); error)
        throw systemFailure("Cannot remove {}: {}.", pin.string(), error.message());
    sizeLogOf(root).remove(); // It may say that nothing more can be evicted.
}

} // namespace kp

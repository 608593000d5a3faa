#include "core/cache/cache.h"

#include "core/base/error.h"
#include "core/base/private_folders.h"
#include "core/cache/budget.h"
#include "core/cache/layout.h"
#include "core/cache/usage.h"

#include <algorithm>
#include <map>

namespace kp {
namespace {

std::size_t footprint(const CacheEntry& entry) {
    constexpr std::size_t bytesPerDependency = 200;
    return entry.payload.size() + entry.head.dependencies.size() * bytesPerDependency;
}

/// Null when the file is damaged, or is not the entry that its name promises.
std::shared_ptr<const CacheEntry> readIntact(const fs::path& root, const fs::path& file) {
    try {
        auto entry = std::make_shared<const CacheEntry>(readEntry(file));
        return entryPath(root, entry->head) == file ? entry : nullptr;
    } catch (const Error&) {
        return nullptr;
    }
}

} // namespace

std::vector<std::string> describeChanges(std::span<const Dependency> dependencies, SourceFiles& files) {
    std::vector<std::string> changes;
    for (const Dependency& then : dependencies) {
        const Dependency now = files.observe(then.path);
        if (now == then)
            continue;
        const char* change = then.isAbsent() ? "is new" : (now.isAbsent() ? "is gone" : "changed");
        std::string phrase = fmt::format("{} {}", then.path.substr(then.path.rfind('/') + 1), change);
        if (std::find(changes.begin(), changes.end(), phrase) == changes.end()) // One file may have several paths.
            changes.push_back(std::move(phrase));
    }
    return changes;
}

CacheLookup Cache::find(const CacheKey& key, SourceFiles& files) {
    CacheLookup lookup = findUncounted(key, files);
    if (lookup.entry && !lookup.isDraft)
        countHit(m_root, lookup.entry->head.summary.compileMilliseconds);
    return lookup;
}

CacheLookup Cache::findUncounted(const CacheKey& key, SourceFiles& files) {
    const CacheLookup lookup = findInMemory(key, files);
    return lookup.entry ? lookup : findOnDisk(key, files);
}

CacheLookup Cache::findInMemory(const CacheKey& key, SourceFiles& files) {
    const auto found = std::find_if(m_residents.begin(), m_residents.end(), [&](const Resident& resident) {
        const EntryHead& head = resident.entry->head;
        return head.key == key && std::all_of(head.dependencies.begin(), head.dependencies.end(),
                                              [&](const Dependency& each) { return files.isUnchanged(each); });
    });
    if (found == m_residents.end())
        return {};
    if (found->file && !touchFile(*found->file)) { // Someone purged it, and expects it to be gone.
        m_residents.erase(found);
        return {};
    }
    m_residents.splice(m_residents.begin(), m_residents, found);
    return {.entry = found->entry, .isFromMemory = true, .isDraft = found->isDraft};
}

CacheLookup Cache::findOnDisk(const CacheKey& key, SourceFiles& files) {
    std::map<std::string, std::vector<fs::path>> filesByPathSet;
    for (const fs::directory_entry& file : listFolder(keyFolder(m_root, key))) {
        if (const auto name = EntryName::parse(file.path().filename().native()))
            filesByPathSet[name->pathSet].push_back(file.path());
    }

    // Any one entry of a set tells which paths to hash, and those hashes name the only entry that can match.
    // So a header that was edited a thousand times costs no more than one that never was.
    CacheLookup miss;
    for (const auto& [pathSet, candidates] : filesByPathSet) {
        std::shared_ptr<const CacheEntry> entry;
        for (auto file = candidates.begin(); !entry && file != candidates.end(); ++file)
            entry = readIntact(m_root, *file);
        if (!entry) {
            miss.sawDamage = miss.sawDamage || regularFileStatus(candidates.front()); // Evicted meanwhile is not.
            continue;
        }
        EntryHead wanted{.key = key};
        for (const Dependency& dependency : entry->head.dependencies)
            wanted.dependencies.push_back(files.observe(dependency.path));
        const fs::path file = entryPath(m_root, wanted);
        const std::shared_ptr<const CacheEntry> sibling = entry;
        if (sibling->head.dependencies != wanted.dependencies)
            entry = readIntact(m_root, file);
        if (entry) {
            touchFile(file);
            remember({entry, file});
            return {.entry = entry};
        }
        miss.sawDamage = miss.sawDamage || (regularFileStatus(file) && !readIntact(m_root, file));
        const auto changes = describeChanges(sibling->head.dependencies, files);
        if (miss.changedHeaders.empty() || changes.size() < miss.changedHeaders.size())
            miss.changedHeaders = changes;
    }
    return miss;
}

std::optional<std::string> Cache::store(CacheEntry entry) {
    createPrivateFolder(m_root);
    const fs::path file = entryPath(m_root, entry.head);
    Resident resident{std::make_shared<const CacheEntry>(std::move(entry)), file};
    std::optional<std::string> warning;
    try {
        const Bytes bytes = encodeEntry(*resident.entry);
        writeToDisk(bytes, file);
        keepBudget(m_root, file, bytes.size());
    } catch (const Error& failure) {
        resident.file.reset();
        warning = fmt::format("The build was not saved in the cache. {}", failure.what());
    }
    countMiss(m_root);
    const EntryHead& head = resident.entry->head;
    m_residents.remove_if([&](const Resident& each) {
        return each.isDraft && each.entry->head.key == head.key && each.entry->head.dependencies == head.dependencies;
    });
    remember(std::move(resident));
    return warning;
}

void Cache::keepDraft(CacheEntry entry) {
    remember({.entry = std::make_shared<const CacheEntry>(std::move(entry)), .isDraft = true});
}

void Cache::writeToDisk(ByteView bytes, const fs::path& file) const {
    // A sweep removes folders that are empty, as ours is until the file appears. Hence a few attempts.
    for (int attemptsLeft = 5;; --attemptsLeft) {
        try {
            std::error_code error;
            fs::create_directories(file.parent_path(), error);
            if (error)
                throw systemFailure("Cannot write in {}: {}.", m_root.string(), error.message());
            return writeFileAtomically(file, bytes, FileRole::Disposable);
        } catch (const Error&) {
            if (attemptsLeft == 1)
                throw;
        }
    }
}

void Cache::remember(Resident resident) {
    if (footprint(*resident.entry) > m_memoryBudget) // It would push out all the others, and then itself.
        return;
    m_residents.push_front(std::move(resident));
    if (m_residents.size() > mostEntriesInMemory)
        m_residents.pop_back();
    std::size_t total = 0;
    const auto overBudget = std::find_if(m_residents.begin(), m_residents.end(), [&](const Resident& each) {
        total += footprint(*each.entry);
        return total > m_memoryBudget;
    });
    m_residents.erase(overBudget, m_residents.end());
}

} // namespace kp

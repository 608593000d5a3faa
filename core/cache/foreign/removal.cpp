#include "core/cache/foreign/removal.h"

#include "core/base/text.h"
#include "core/cache/budget.h"

#include <random>
#include <set>

namespace kp::foreign {
namespace {

std::string describeUnrelated(const EntryFiles& entry) {
    std::vector<std::string> names;
    for (const FolderChild& child : entry.children()) {
        if (entry.find(child.name) == nullptr)
            names.push_back(quote(child.name));
    }
    constexpr std::size_t mostNamed = 3;
    if (names.size() > mostNamed) {
        names[mostNamed] = fmt::format("and {} more", names.size() - mostNamed);
        names.resize(mostNamed + 1);
    }
    return join(names, ", ");
}

/// The entries below a cache's top, by path.
void listSubfolders(const Reader& reader, const Folder& cache, const Folder& folder,
                    const std::vector<std::string>& subpath, std::set<std::string>& paths) {
    for (const FolderChild& child : folder.list()) {
        const Role role = reader.roleOf(cache, subpath, child);
        if (role == Role::Entry && !subpath.empty())
            paths.insert(folder.pathOf(child.name));
        if (const auto inner = role == Role::Subfolder ? folder.openChild(child.name) : std::nullopt) {
            std::vector<std::string> deeper = subpath;
            deeper.push_back(child.name);
            listSubfolders(reader, cache, *inner, deeper, paths);
        }
    }
}

} // namespace

Remover::Remover(const CacheRoot& root, PurgeOutcome& outcome)
    : m_root(Folder::open(root.folder)), m_named(toolsNamedBy(root)), m_outcome(outcome) {}

const Remover::Verdict& Remover::judge(const LocatedEntry& located) {
    const Reader& reader = located.reader();
    const Tool tool = reader.traits.tool;
    const auto [known, isNew] = m_verdicts.try_emplace({tool, located.cache().path()});
    Verdict& verdict = known->second;
    if (!isNew)
        return verdict;
    const FolderChild inner{std::string(located.cache().name()), NodeKind::Folder};
    const bool isRoot = located.cacheDepth() == 0 ||
                        (located.cacheDepth() == 1 && reader.roleOf(*m_root, {}, inner) == Role::InnerCache &&
                         OwnerCheck(*m_root, m_named, m_context).isParentFor(reader));
    if (tool == Tool::Kernelpad)
        verdict.pins = readPins(located.cache().path());
    verdict.isCache = isRoot && OwnerCheck(located.cache(), m_named, m_context).isCacheOf(reader);
    return verdict;
}

/// False for one that has gone already.
bool Remover::mayRemove(const LocatedEntry& located, const CacheItem& item) {
    const auto refusal = [&](std::string_view reason) {
        return badInput("{} stays: {}.", item.path().string(), reason);
    };
    if (located.entry() == nullptr) {
        std::error_code ignored;
        if (!fs::exists(fs::symlink_status(item.path(), ignored)))
            return false;
        throw refusal("it is no longer the entry that was listed");
    }
    Reading reading(m_context);
    reading.run(located.reader(), *located.entry());
    if (item.tool != Tool::Loose) {
        const Verdict& verdict = judge(located);
        if (!verdict.isCache)
            throw refusal(fmt::format("{} is not a {} cache", item.root->folder.string(), titleOf(item.tool)));
        if (std::binary_search(verdict.pins.begin(), verdict.pins.end(), reading.item.id))
            throw refusal("it is pinned");
    }
    if (located.reader().traits.removal == Removal::WholeCache)
        return true;
    if (reading.evidence == Evidence::Against)
        throw refusal("it is no longer the entry that was listed");
    if (item.state == EntryState::Damaged && reading.item.state != EntryState::Damaged)
        throw refusal("it has been written anew since it was listed as damaged");
    if (located.entry()->isBusy())
        throw refusal("another program is writing to it");
    return true;
}

void Remover::remove(const CacheItem& item) {
    if (!m_root)
        return;
    const LocatedEntry located(*m_root, item);
    if (!mayRemove(located, item))
        return;
    const EntryFiles& entry = *located.entry();
    const Removal removal = located.reader().traits.removal;
    if (removal == Removal::AfterRenaming)
        removeAfterRenaming(entry);
    else
        removeFiles(entry);
    ++m_outcome.removed;
    m_hasRemovedOwn |= item.tool == Tool::Kernelpad;
    if (removal == Removal::AndEmptySubfolders)
        located.removeEmptySubfolders();
    else if (removal == Removal::FileByFile && entry.ownFolder())
        removeFolder(entry);
}

/// The first failure ends it, since the files that follow are safe to remove only after that one.
void Remover::removeFiles(const EntryFiles& entry) {
    for (const EntryFile& file : entry.files()) {
        file.folder->removeFile(file.name);
        m_outcome.bytes += file.status.bytes;
    }
}

void Remover::removeFolder(const EntryFiles& entry) {
    const Folder& parent = entry.parent().folder();
    const std::string unrelated = describeUnrelated(entry);
    if (!parent.removeFolderIfEmpty(entry.name()) && !unrelated.empty()) {
        throw badInput("The entry in {} was removed. The folder stays, for what was no part of the entry: {}.",
                       parent.pathOf(entry.name()), unrelated);
    }
}

void Remover::removeAfterRenaming(const EntryFiles& entry) {
    const Folder& parent = entry.parent().folder();
    if (const std::string unrelated = describeUnrelated(entry); !unrelated.empty()) {
        throw badInput("{} stays: it can go only as a whole folder, and holds what is no part of the entry: {}.",
                       parent.pathOf(entry.name()), unrelated);
    }
    const std::string away = fmt::format(".purged-{:08x}", std::random_device()());
    parent.rename(entry.name(), away);
    try {
        removeFiles(entry);
    } catch (const Error& failure) {
        throw systemFailure("{} What is left of the entry is now in {}.", failure.what(), parent.pathOf(away));
    }
    if (!parent.removeFolderIfEmpty(away))
        throw systemFailure("{} stays: a file appeared in it during the purge.", parent.pathOf(away));
}

/// Without the index the driver looks for none of the entries, so that goes first.
void Remover::removeIndex(const LocatedEntry& located, const ItemSelection& planned) {
    const Folder& cache = located.cache();
    std::set<std::string> others;
    listSubfolders(located.reader(), cache, cache, {}, others);
    for (const CacheItem* item : planned)
        others.erase(m_root->pathOf(item->relativePath));
    if (!others.empty()) {
        throw badInput("{} stays: it goes only whole, and has {} that the preview did not show.", cache.path(),
                       counted(others.size(), "entry", "entries"));
    }
    const auto index = cache.statusOf(driverIndexName);
    if (index && index->kind != NodeKind::File)
        throw badInput("{} stays: its index is not a regular file.", cache.path());
    cache.removeFile(driverIndexName);
}

void Remover::removeWhole(ItemSelection items) {
    if (!m_root)
        return;
    // An index that is damaged is an item too.
    std::stable_partition(items.begin(), items.end(),
                          [](const CacheItem* item) { return item->relativePath.ends_with(driverIndexName); });
    bool isIndexGone = false;
    for (const CacheItem* item : items) {
        try {
            const LocatedEntry located(*m_root, *item);
            if (!mayRemove(located, *item))
                continue;
            if (!isIndexGone)
                removeIndex(located, items);
            isIndexGone = true;
            removeFiles(*located.entry());
            ++m_outcome.removed;
            located.removeEmptySubfolders();
        } catch (const Error& failure) {
            if (!isIndexGone)
                throw;
            m_outcome.failures.emplace_back(failure.what());
        }
    }
}

void Remover::finish() const {
    if (m_hasRemovedOwn && m_root)
        sweepCache(m_root->path());
}

} // namespace kp::foreign

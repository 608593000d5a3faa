#include "core/cache/foreign/walk.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/cache/budget.h"
#include "core/cache/layout.h"

namespace kp::foreign {
namespace {

/// About a millisecond of reading: enough to pay for handing it over, and soon done after a stop.
constexpr std::size_t namesPerBatch = 64;
constexpr std::size_t pendingBatchesPerThread = 4;
/// The walk lists subfolders down to this depth itself. Deeper ones are many and small, and go to the thread pool.
constexpr std::size_t sharedSubfolderDepth = 2;

/// Stays open until the last batch of it has been read.
struct OpenEntryFolder {
    OpenEntryFolder(const Folder& cache, Folder opened) : folder(std::move(opened)), subfolder(cache, folder) {}

    Folder folder;
    EntryFolder subfolder;
};

} // namespace

/// The work on one folder, and on the subfolders of the caches whose top it is.
struct Walk::Visit {
    Visit(const Folder& folder, const Position& itsPosition, ReaderPool& itsPool)
        : position(itsPosition), pool(itsPool), owner(folder, position.named, pool.ownContext()),
          top(std::make_shared<const EntryFolder>(folder, folder)) {}
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;

    /// The batches refer to the folder and to the pins.
    ~Visit() {
        for (const std::future<Findings>& findings : pending)
            pool.helpUntilReady(findings);
    }

    Role roleFor(const Reader& reader, const FolderChild& child) const {
        const bool isSought = reader.traits.isProvable || owner.isNamed(reader);
        return isSought ? reader.roleOf(owner.folder(), {}, child) : Role::Unrelated;
    }

    CacheFacts cacheOf(const Reader& reader) {
        return {&reader, owner.holdsEntriesOf(reader),
                position.mayPurge.has(reader.traits.tool) && owner.isCacheOf(reader)};
    }

    Position position;
    ReaderPool& pool;
    OwnerCheck owner;
    std::shared_ptr<const EntryFolder> top;
    std::optional<std::vector<std::string>> pins;
    EntryBatch batch;
    std::deque<std::future<Findings>> pending;
    std::vector<FolderChild> unrelated; ///< They had an entry's name, and are yet to be looked at as anything else.
};

Walk::Walk(WalkListener listener, std::set<std::string>& otherRoots, ReaderPool& pool, ChangeWatch& watch,
           std::stop_token stop)
    : m_listener(std::move(listener)), m_otherRoots(otherRoots), m_pool(pool),
      m_watch(watch), m_batchReader{.otherRoots = otherRoots, .recall = m_listener.recall, .stop = std::move(stop)} {}

void Walk::run(const Folder& root, ToolSet named) {
    m_batchReader.rootLength = root.pathOf("").size();
    Position position{.named = named};
    for (const Reader* reader : toolReaders())
        position.mayPurge.add(reader->traits.tool);
    visitFolder(root, position);
}

template <typename Action>
void Walk::orNotice(Action action) {
    if (m_batchReader.stop.stop_requested())
        throw cancelled();
    try {
        action();
    } catch (const Error& failure) {
        if (failure.kind() == ErrorKind::Cancelled)
            throw;
        m_listener.onNotice(failure.what());
    }
}

template <typename Action>
void Walk::forEachChild(Visit& visit, const Folder& folder, Action action) {
    std::int64_t offset = 0;
    for (auto children = folder.listSome(offset); !children.empty(); children = folder.listSome(offset)) {
        for (FolderChild& child : children) {
            if (child.kind != NodeKind::Other)
                orNotice([&] { action(child); });
            collectDownTo(visit, pendingBatchesPerThread * m_pool.size());
        }
    }
}

void Walk::visitFolder(const Folder& folder, const Position& position) {
    if (folder.isKernelInterface())
        return;
    m_watch.add(ChangeWatch::observe(folder), position.depth <= 1 ? ChangeWatch::EveryTime : ChangeWatch::InTurn);
    Visit visit(folder, position, m_pool);
    orNotice([&] { forEachChild(visit, folder, [&](const FolderChild& child) { visitChild(visit, child); }); });
    while (!visit.batch.offers.empty() || !visit.pending.empty() || !visit.unrelated.empty()) {
        // The last batch is read here, so a small folder costs no other thread anything.
        Findings last = m_batchReader.read(std::exchange(visit.batch, {}), m_pool.ownContext());
        collectDownTo(visit, 0);
        deliver(visit, std::move(last));
        for (const FolderChild& child : std::exchange(visit.unrelated, {})) {
            orNotice([&] { visitNonEntry(visit, child); });
            collectDownTo(visit, pendingBatchesPerThread * m_pool.size());
        }
    }
    if (m_batchReader.stop.stop_requested()) // Batches may have been cut short.
        throw cancelled();
}

void Walk::visitChild(Visit& visit, const FolderChild& child) {
    for (const Reader* reader : toolReaders()) {
        if (visit.roleFor(*reader, child) == Role::Entry)
            return offer(visit, visit.top, {}, {visit.cacheOf(*reader), child});
    }
    visitNonEntry(visit, child);
}

void Walk::visitNonEntry(Visit& visit, const FolderChild& child) {
    OwnerCheck& owner = visit.owner;
    const Folder& folder = owner.folder();
    bool isClaimed = false;
    for (const Reader* reader : toolReaders()) {
        const Role role = visit.roleFor(*reader, child);
        if (role == Role::Auxiliary) {
            isClaimed = isClaimed || owner.holdsEntriesOf(*reader) || owner.isParentFor(*reader);
        } else if (role == Role::Subfolder && owner.holdsEntriesOf(*reader)) {
            CacheFacts cache = visit.cacheOf(*reader);
            if (reader->traits.tool == Tool::Kernelpad)
                cache.pins = visit.pins ? *visit.pins : visit.pins.emplace(watchOwnCache(folder));
            visitSubfolder(visit, cache, folder, {child.name});
            isClaimed = true;
        }
    }
    if (isClaimed)
        return;
    if (++m_searchedNames > limits::searchedNames) {
        if (m_searchedNames == limits::searchedNames + 1) {
            m_listener.onNotice(fmt::format("The search of {} ended after {} names that belong to no cache.",
                                            folder.pathOf("").substr(0, m_batchReader.rootLength),
                                            groupDigits(limits::searchedNames)));
        }
    } else if (child.isFolder()) {
        searchFolder(visit, child);
    } else {
        offer(visit, visit.top, {}, {{&looseReader()}, child});
    }
}

void Walk::searchFolder(Visit& visit, const FolderChild& child) {
    OwnerCheck& owner = visit.owner;
    const Folder& folder = owner.folder();
    const unsigned depth = visit.position.depth;
    if (child.name == ".git" || m_otherRoots.contains(folder.pathOf(child.name)))
        return;
    if (depth == limits::searchDepth) {
        m_listener.onNotice(fmt::format("Folders more than {} deep in {} were not searched.", limits::searchDepth,
                                        folder.pathOf("").substr(0, m_batchReader.rootLength)));
        return;
    }
    Position inner{.depth = depth + 1};
    for (const Reader* reader : toolReaders()) {
        if (depth > 0 || reader->roleOf(folder, {}, child) != Role::InnerCache || !owner.isParentFor(*reader))
            continue;
        inner.mayPurge.add(reader->traits.tool);
        if (owner.isNamed(*reader))
            inner.named.add(reader->traits.tool);
    }
    if (const auto opened = folder.openChild(child.name))
        visitFolder(*opened, inner);
}

void Walk::visitSubfolder(Visit& visit, const CacheFacts& cache, const Folder& parent,
                          std::vector<std::string> subpath) {
    auto folder = parent.openChild(subpath.back());
    if (!folder)
        return;
    const Folder& top = visit.owner.folder();
    const auto open = std::make_shared<const OpenEntryFolder>(top, std::move(*folder));
    const std::shared_ptr<const EntryFolder> subfolder(open, &open->subfolder);
    m_otherRoots.erase(open->folder.path());
    m_watch.add(ChangeWatch::observe(open->folder), ChangeWatch::EveryTime);
    forEachChild(visit, open->folder, [&](FolderChild& child) {
        const Role role = cache.reader->roleOf(top, subpath, child);
        if (role == Role::Subfolder && subpath.size() < sharedSubfolderDepth) {
            std::vector<std::string> deeper = subpath;
            deeper.push_back(child.name);
            visitSubfolder(visit, cache, open->folder, std::move(deeper));
        } else if (role == Role::Subfolder || role == Role::Entry) {
            offer(visit, subfolder, subpath, {cache, std::move(child), role});
        }
    });
}

/// Gives its pins. Every store and every hit writes to a file in the upkeep folder, which spares a look at each key.
std::vector<std::string> Walk::watchOwnCache(const Folder& top) {
    const fs::path upkeep = upkeepFolder(top.path());
    m_watch.add(ChangeWatch::observe(upkeep), ChangeWatch::EveryTime);
    for (const fs::directory_entry& child : listFolder(upkeep))
        m_watch.add(ChangeWatch::observe(child.path()), ChangeWatch::EveryTime);
    return readPins(top.path());
}

void Walk::offer(Visit& visit, const std::shared_ptr<const EntryFolder>& subfolder, Subpath subpath,
                 EntryBatch::Offer offer) {
    if (visit.batch.subfolder != subfolder || visit.batch.offers.size() == namesPerBatch) {
        submitBatch(visit);
        visit.batch = {subfolder, {subpath.begin(), subpath.end()}};
        visit.batch.offers.reserve(namesPerBatch);
    }
    visit.batch.offers.push_back(std::move(offer));
}

void Walk::submitBatch(Visit& visit) {
    if (visit.batch.offers.empty())
        return;
    ReaderPool::Job job(
        [this, batch = std::move(visit.batch)](ReadContext& context) { return m_batchReader.read(batch, context); });
    visit.pending.push_back(m_pool.submit(std::move(job)));
}

void Walk::collectDownTo(Visit& visit, std::size_t pendingBatches) {
    while (visit.pending.size() > pendingBatches) {
        std::future<Findings> findings = std::move(visit.pending.front());
        visit.pending.pop_front();
        m_pool.helpUntilReady(findings);
        deliver(visit, findings.get());
    }
}

void Walk::deliver(Visit& visit, Findings findings) {
    for (const std::string& path : findings.coveredRoots)
        m_otherRoots.erase(path);
    for (auto& [watched, urgency] : findings.watched)
        m_watch.add(std::move(watched), urgency);
    for (std::string& notice : findings.notices)
        m_listener.onNotice(std::move(notice));
    std::move(findings.unrelated.begin(), findings.unrelated.end(), std::back_inserter(visit.unrelated));
    m_listener.onFindings(std::move(findings.candidates));
}

} // namespace kp::foreign

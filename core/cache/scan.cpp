#include "core/cache/scan.h"

#include "core/base/units.h"
#include "core/cache/foreign/located_entry.h"
#include "core/cache/foreign/walk.h"

namespace kp {
namespace {

using namespace foreign;
using SharedRoot = std::shared_ptr<const CacheRoot>;

/// The roots that are one folder.
struct RootGroup {
    std::string realPath;
    ToolSet named;
    std::vector<SharedRoot> roots;

    /// A purge learns from an item's root what the folder was said to be.
    const SharedRoot& rootFor(Tool tool) const {
        const auto root =
            std::find_if(roots.begin(), roots.end(), [&](const SharedRoot& each) { return each->tool == tool; });
        return root == roots.end() ? roots.front() : *root;
    }

    std::uint64_t hashOf(const std::string& relativePath) const {
        constexpr std::hash<std::string> hash;
        return mixStamp(hash(realPath), hash(relativePath));
    }
};

/// In the order given, except that a folder comes before those inside it.
std::vector<RootGroup> groupRoots(const std::vector<SharedRoot>& roots) {
    std::vector<RootGroup> groups;
    for (const SharedRoot& root : roots) {
        std::error_code error;
        const fs::path real = fs::canonical(root->folder, error);
        const std::string path = error ? root->folder : real;
        auto group =
            std::find_if(groups.begin(), groups.end(), [&](const RootGroup& each) { return each.realPath == path; });
        if (group == groups.end()) {
            const std::string start = (fs::path(path) / "").string();
            const auto isInside = [&](const RootGroup& each) { return each.realPath.starts_with(start); };
            group = groups.insert(std::find_if(groups.begin(), groups.end(), isInside), {path});
        }
        group->named.add(toolsNamedBy(*root));
        group->roots.push_back(root);
    }
    return groups;
}

/// Collects changes, and passes them on soon at first and then seldom.
class PendingChanges {
public:
    explicit PendingChanges(const std::function<void(ScanChanges)>& report) : m_report(report) {}

    void flushIfDue() {
        const bool isDue = changes.items.size() >= m_mostItems || m_waited.milliseconds() > m_longestMilliseconds;
        if (isDue && !changes.items.empty())
            flush();
    }

    void flush() {
        if (!changes.items.empty() || !changes.gone.empty() || !changes.notices.empty())
            m_report(std::exchange(changes, {}));
        m_waited = {};
        m_mostItems = 2'048;
        m_longestMilliseconds = 150;
    }

    ScanChanges changes;

private:
    const std::function<void(ScanChanges)>& m_report;
    Stopwatch m_waited;
    std::size_t m_mostItems = 256;
    double m_longestMilliseconds = 30;
};

/// Items are large, so small keys are sorted, and then each item is moved once.
std::vector<CacheItem> sortedByLastUse(std::vector<std::vector<CacheItem>> batches) {
    struct Key {
        std::int64_t lastUsedAt;
        std::uint64_t idStart;
        CacheItem* item;
    };
    std::vector<Key> keys;
    for (std::vector<CacheItem>& batch : batches) {
        std::transform(batch.begin(), batch.end(), std::back_inserter(keys), [](CacheItem& item) {
            return Key{item.lastUsedAt, __builtin_bswap64(loadRaw<std::uint64_t>(item.id.data())), &item};
        });
    }
    std::stable_sort(keys.begin(), keys.end(), [](const Key& left, const Key& right) {
        return std::tie(right.lastUsedAt, left.idStart) < std::tie(left.lastUsedAt, right.idStart);
    });
    std::vector<CacheItem> items;
    items.reserve(keys.size());
    for (const Key& key : keys)
        items.push_back(std::move(*key.item));
    return items;
}

} // namespace

struct CacheScanner::State {
    /// What the last look at a candidate showed.
    struct Seen {
        std::uint64_t stamp = 0;
        std::uint64_t problemHash = 0;
        SourceWatch::Mask sourceMask = 0;
        const CacheRoot* root = nullptr; ///< Null unless it is listed.
        std::string relativePath;
        std::uint32_t scan = 0;
        Verdict verdict = Verdict::NoEntry;
    };

    std::optional<Verdict> recall(const RootGroup& group, const std::string& relativePath, std::uint64_t stamp);
    bool remember(const Finding& finding, const RootGroup& group, ScanChanges& changes);
    void take(std::vector<Finding> findings, const RootGroup& group, PendingChanges& batch);
    void walkRoots(PendingChanges& batch, const std::stop_token& stop);

    std::vector<SharedRoot> roots;
    Scans scans = Scans::Many;
    std::mutex seenMutex; ///< The thread pool reads the map while the scanning thread adds to it.
    std::unordered_map<std::uint64_t, Seen> seenByPathHash;
    std::set<std::string> notices;
    std::vector<ReadContext> contexts{ReaderPool::usualSize()};
    ChangeWatch watch;
    SourceWatch::Mask changedSources = 0;
    std::uint32_t scan = 0;
    bool isComplete = false;
};

std::optional<Verdict> CacheScanner::State::recall(const RootGroup& group, const std::string& relativePath,
                                                   std::uint64_t stamp) {
    const std::uint64_t key = group.hashOf(relativePath);
    const std::scoped_lock lock(seenMutex);
    const auto slot = seenByPathHash.find(key);
    if (slot == seenByPathHash.end() || slot->second.stamp != stamp || (slot->second.sourceMask & changedSources) != 0)
        return std::nullopt;
    return slot->second.verdict;
}

/// Gives whether it differs from what was last reported.
bool CacheScanner::State::remember(const Finding& finding, const RootGroup& group, ScanChanges& changes) {
    const std::scoped_lock lock(seenMutex);
    Seen& seen = seenByPathHash[group.hashOf(finding.relativePath)];
    seen.scan = scan;
    if (finding.isAsBefore)
        return false;
    Seen now{.stamp = finding.stamp, .sourceMask = finding.sourceMask, .scan = scan};
    if (const auto& item = finding.item) {
        now.problemHash = std::hash<std::string>{}(item->problem);
        now.root = group.rootFor(item->tool).get();
        now.relativePath = finding.relativePath;
        now.verdict = item->state == EntryState::Damaged ? Verdict::Damaged : Verdict::Listed;
    }
    if (seen.root != nullptr && (now.root == nullptr || now.root->folder != seen.root->folder))
        changes.gone.push_back(seen.root->folder / seen.relativePath);
    const bool isAsReported = seen.root == now.root && seen.stamp == now.stamp && seen.problemHash == now.problemHash;
    seen = std::move(now);
    return !isAsReported;
}

void CacheScanner::State::take(std::vector<Finding> findings, const RootGroup& group, PendingChanges& batch) {
    for (Finding& finding : findings) {
        if ((scans == Scans::One || remember(finding, group, batch.changes)) && finding.item) {
            finding.item->root = group.rootFor(finding.item->tool);
            finding.item->relativePath = std::move(finding.relativePath);
            batch.changes.items.push_back(std::move(*finding.item));
        }
    }
    batch.flushIfDue();
}

void CacheScanner::State::walkRoots(PendingChanges& batch, const std::stop_token& stop) {
    const auto notice = [&](std::string text) {
        constexpr std::size_t mostNotices = 100;
        if (notices.size() < mostNotices && notices.insert(text).second)
            batch.changes.notices.push_back(std::move(text));
    };
    const std::vector<RootGroup> groups = groupRoots(roots);
    std::set<std::string> waiting;
    for (const RootGroup& group : groups)
        waiting.insert(group.realPath);
    ReaderPool pool(contexts);
    for (const RootGroup& group : groups) {
        watch.add(ChangeWatch::observe(group.roots.front()->folder), ChangeWatch::EveryTime);
        WalkListener listener{[&](std::vector<Finding> findings) { take(std::move(findings), group, batch); }, notice};
        if (scans == Scans::Many)
            listener.recall = [&](const std::string& path, std::uint64_t stamp) { return recall(group, path, stamp); };
        try {
            if (const auto folder = waiting.erase(group.realPath) != 0 ? Folder::open(group.realPath) : std::nullopt)
                Walk(std::move(listener), waiting, pool, watch, stop).run(*folder, group.named);
        } catch (const Error& failure) {
            if (failure.kind() == ErrorKind::Cancelled) {
                batch.flush();
                throw;
            }
            notice(failure.what());
        }
    }
}

CacheScanner::CacheScanner(std::vector<CacheRoot> roots, Scans scans) : m_state(std::make_unique<State>()) {
    m_state->scans = scans;
    for (CacheRoot& root : roots)
        m_state->roots.push_back(std::make_shared<const CacheRoot>(std::move(root)));
}

CacheScanner::~CacheScanner() = default;

void CacheScanner::scan(const std::function<void(ScanChanges)>& report, const std::stop_token& stop) {
    State& state = *m_state;
    state.isComplete = false;
    state.watch = {};
    for (ReadContext& context : state.contexts)
        state.changedSources |= context.sources.forgetChanged();
    ++state.scan;
    PendingChanges batch(report);
    state.walkRoots(batch, stop);
    std::erase_if(state.seenByPathHash, [&](const auto& slot) {
        const State::Seen& seen = slot.second;
        if (seen.scan != state.scan && seen.root != nullptr)
            batch.changes.gone.push_back(seen.root->folder / seen.relativePath);
        return seen.scan != state.scan;
    });
    state.changedSources = 0;
    for (ReadContext& context : state.contexts)
        context.buffer = Bytes();
    state.isComplete = true;
    batch.flush();
}

bool CacheScanner::mayHaveChanged() {
    return !m_state->isComplete || m_state->watch.hasChanged();
}

std::vector<CacheItem> listItems(std::vector<CacheRoot> roots, std::vector<std::string>* notices) {
    std::vector<std::vector<CacheItem>> batches;
    const auto keep = [&](ScanChanges changes) {
        batches.push_back(std::move(changes.items));
        if (notices != nullptr)
            notices->insert(notices->end(), changes.notices.begin(), changes.notices.end());
    };
    CacheScanner(std::move(roots), CacheScanner::Scans::One).scan(keep);
    return sortedByLastUse(std::move(batches));
}

std::vector<CacheRoot> findCacheRoots(const fs::path& ownRoot) {
    std::vector<CacheRoot> roots{{ownRoot, Tool::Kernelpad}};
    for (const Reader* reader : toolReaders()) {
        for (const fs::path& place : reader->places()) {
            const CacheRoot root{place, reader->traits.tool};
            std::error_code ignored;
            if (fs::is_directory(place, ignored) && std::find(roots.begin(), roots.end(), root) == roots.end())
                roots.push_back(root);
        }
    }
    return roots;
}

ItemContents readContents(const CacheItem& item) {
    const auto root = Folder::open(item.root->folder);
    std::optional<LocatedEntry> located;
    if (!root || located.emplace(*root, item).entry() == nullptr)
        throw badInput("{} is no longer there.", item.path().string());
    ItemContents contents;
    const std::size_t rootLength = root->pathOf("").size();
    for (const EntryFile& file : located->entry()->files())
        contents.files.push_back(item.root->folder / file.folder->pathOf(file.name).substr(rootLength));
    ReadContext context;
    Reading(context, &contents).run(located->reader(), *located->entry());
    return contents;
}

} // namespace kp

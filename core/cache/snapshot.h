#pragma once

#include "core/cache/budget.h"
#include "core/cache/purge.h"
#include "core/cache/scan.h"

#include <memory_resource>
#include <unordered_map>

namespace kp {

/// An item's number, which it keeps from one snapshot to the next.
using Slot = std::uint32_t;

/// Every cache at one moment. It never changes, so any thread may read it.
struct CacheSnapshot {
    std::vector<std::shared_ptr<const CacheItem>> items; ///< By slot; null where the item has gone.
    std::vector<ItemFacts> facts;                        ///< By slot.
    /// Holds the search texts end to end. Snapshots share it, since it only grows.
    std::shared_ptr<std::pmr::memory_resource> texts = std::make_shared<std::pmr::monotonic_buffer_resource>();
    std::vector<std::string> targets;
    std::vector<std::pair<fs::path, Amount>> folders;
    Amount all;
    Amount extraCopies;

    const CacheItem& item(Slot slot) const { return *items[slot]; }
    std::vector<Slot> presentSlots() const;
    Amount amountIn(const fs::path& folder) const;
    /// The least recently used items of that folder that must be evicted for the rest to fit.
    Amount excessOver(const CacheBudget& budget, const fs::path& folder) const;
};

/// Some of a snapshot's items.
struct ItemSet {
    std::shared_ptr<const CacheSnapshot> snapshot;
    std::vector<Slot> slots;
    Chosen how = Chosen::InBulk;
};

/// Of those that pass the filter: all, or as selectDownTo() chooses.
PurgePlan planPurge(const ItemSet& items, const CacheFilter& filter, std::optional<std::uint64_t> bytesToKeep = {});

/// Gathers what scans report, and makes snapshots of it. One thread uses it at a time.
class SnapshotBuilder {
public:
    void apply(ScanChanges changes);
    /// A new scanner reports every item again, but not what has gone: that is whatever it does not report between
    /// these two.
    void beginRecount();
    void endRecount();

    bool hasNews() const { return m_hasNews; }
    CacheSnapshot take();

private:
    void add(CacheItem item);
    void remove(Slot slot);
    std::uint32_t folderIndexOf(const fs::path& folder);

    CacheSnapshot m_next;
    std::unordered_map<std::size_t, Slot> m_slotByPathHash;
    std::unordered_map<std::string, std::uint32_t> m_targetIndices;
    std::vector<bool> m_isUnconfirmed;
    bool m_hasNews = false;
};

} // namespace kp

#include "core/cache/snapshot.h"

#include "core/base/units.h"

#include <algorithm>

namespace kp {
namespace {

/// Equal to the hash of item.path(), which is slow to make.
std::size_t pathHashOf(const CacheItem& item) {
    const std::string& folder = item.root->folder.native();
    return std::hash<std::string>()(folder + (folder.ends_with('/') ? "" : "/") + item.relativePath);
}

} // namespace

std::vector<Slot> CacheSnapshot::presentSlots() const {
    std::vector<Slot> present;
    present.reserve(facts.size());
    for (Slot slot = 0; slot < facts.size(); ++slot) {
        if (facts[slot].isPresent)
            present.push_back(slot);
    }
    return present;
}

Amount CacheSnapshot::amountIn(const fs::path& folder) const {
    const auto found = std::find_if(folders.begin(), folders.end(), [&](auto& each) { return each.first == folder; });
    return found == folders.end() ? Amount() : found->second;
}

Amount CacheSnapshot::excessOver(const CacheBudget& budget, const fs::path& folder) const {
    std::vector<std::pair<std::int64_t, std::uint64_t>> evictable;
    for (const ItemFacts& each : facts) {
        if (each.isPresent && !each.isPinned && folders[each.folder].first.native() == folder.native())
            evictable.emplace_back(each.lastUsedAt, each.bytes);
    }
    std::ranges::sort(evictable);
    const Amount own = amountIn(folder);
    Amount excess;
    for (const auto& [lastUsedAt, bytes] : evictable) {
        if ((budget.bytes == 0 || own.bytes - excess.bytes <= budget.bytes) &&
            (budget.entries == 0 || own.entries - excess.entries <= budget.entries))
            break;
        excess.add(bytes);
    }
    return excess;
}

PurgePlan planPurge(const ItemSet& items, const CacheFilter& filter, std::optional<std::uint64_t> bytesToKeep) {
    const auto itemsAt = [&](const std::vector<Slot>& slots) {
        ItemSelection found(slots.size());
        std::ranges::transform(slots, found.begin(), [&](Slot slot) { return &items.snapshot->item(slot); });
        return found;
    };
    const ItemSelection all = itemsAt(items.snapshot->presentSlots());
    const ItemSelection chosen = selectItems(all, itemsAt(items.slots), filter, secondsSinceEpoch());
    PurgePlan plan = planPurge(all, bytesToKeep ? selectDownTo(chosen, *bytesToKeep) : chosen, items.how);
    plan.owner = items.snapshot;
    return plan;
}

void SnapshotBuilder::apply(ScanChanges changes) {
    for (const fs::path& path : changes.gone) {
        const auto found = m_slotByPathHash.find(std::hash<std::string>()(path.native()));
        if (found != m_slotByPathHash.end())
            remove(found->second);
    }
    for (CacheItem& item : changes.items)
        add(std::move(item));
}

void SnapshotBuilder::beginRecount() {
    m_isUnconfirmed.assign(m_next.items.size(), true);
}

void SnapshotBuilder::endRecount() {
    for (Slot slot = 0; slot < m_isUnconfirmed.size(); ++slot) {
        if (m_isUnconfirmed[slot])
            remove(slot);
    }
    m_isUnconfirmed.clear();
}

CacheSnapshot SnapshotBuilder::take() {
    m_hasNews = false;
    CacheSnapshot snapshot = m_next;
    ItemSelection bySlot(snapshot.items.size());
    std::ranges::transform(snapshot.items, bySlot.begin(), [](const auto& item) { return item.get(); });
    const std::vector<CopyKind> copies = classifyCopies(bySlot);
    for (const Slot slot : snapshot.presentSlots()) {
        ItemFacts& facts = snapshot.facts[slot];
        facts.copy = copies[slot];
        snapshot.all.add(facts.bytes);
        snapshot.folders[facts.folder].second.add(facts.bytes);
        if (facts.copy == CopyKind::Extra)
            snapshot.extraCopies.add(facts.bytes);
    }
    return snapshot;
}

void SnapshotBuilder::add(CacheItem item) {
    const auto [place, isNew] = m_slotByPathHash.try_emplace(pathHashOf(item), m_next.items.size());
    const Slot slot = place->second;
    if (isNew) {
        m_next.items.emplace_back();
        m_next.facts.emplace_back();
    }
    if (slot < m_isUnconfirmed.size())
        m_isUnconfirmed[slot] = false;
    const auto [target, isNewTarget] = m_targetIndices.try_emplace(item.target, m_next.targets.size());
    if (isNewTarget)
        m_next.targets.push_back(item.target);

    std::string_view searchText = m_next.facts[slot].searchText;
    if (const std::string text = searchTextOf(item); text != searchText) {
        auto* kept = static_cast<char*>(m_next.texts->allocate(text.size(), 1));
        searchText = {kept, text.copy(kept, text.size())};
    }
    ItemFacts& facts = m_next.facts[slot] = factsOf(item, searchText);
    facts.target = target->second;
    facts.folder = folderIndexOf(item.root->folder);
    m_next.items[slot] = std::make_shared<const CacheItem>(std::move(item));
    m_hasNews = true;
}

void SnapshotBuilder::remove(Slot slot) {
    if (m_next.items[slot] == nullptr)
        return;
    m_slotByPathHash.erase(pathHashOf(m_next.item(slot)));
    m_next.items[slot] = nullptr;
    m_next.facts[slot] = {};
    m_hasNews = true;
}

std::uint32_t SnapshotBuilder::folderIndexOf(const fs::path& folder) {
    auto& folders = m_next.folders;
    std::uint32_t index = 0;
    while (index < folders.size() && folders[index].first.native() != folder.native())
        ++index;
    if (index == folders.size())
        folders.emplace_back(folder, Amount());
    return index;
}

} // namespace kp

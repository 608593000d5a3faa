#include "core/cache/listing.h"

#include <algorithm>
#include <charconv>

namespace kp {
namespace {

/// Fills in the charts and the totals, and gives by slot whether the item passes.
std::vector<bool> applyFilter(CacheListing& listing, std::int64_t now) {
    const CacheSnapshot& snapshot = *listing.snapshot;
    CacheFilter filter = listing.query.filter;
    if (listing.query.grouping == Grouping::Duplicates)
        filter.leastCopy = std::max(filter.leastCopy, CopyKind::LatestUsed);
    const ItemMatcher matcher(filter, now);
    std::vector<bool> targetPasses;
    for (const std::string& target : snapshot.targets)
        targetPasses.push_back(matcher.hasTarget(target));
    listing.byTarget.resize(snapshot.targets.size());
    std::vector<bool> passes(snapshot.facts.size());
    for (Slot slot = 0; slot < snapshot.facts.size(); ++slot) {
        const ItemFacts& facts = snapshot.facts[slot];
        if (!facts.isPresent)
            continue;
        const std::size_t age = ageBandOf(facts.lastUsedAt, now);
        const bool hasTool = matcher.hasTool(static_cast<Tool>(facts.tool));
        const bool hasTarget = targetPasses[facts.target];
        const bool hasAge = matcher.hasAgeBand(age);
        const bool hasTheRest = matcher.hasTheRest(facts, snapshot.item(slot));
        const auto count = [&](ChartSlice& slice, bool passesOtherCharts) {
            slice.unfiltered.add(facts.bytes);
            if (hasTheRest && passesOtherCharts) {
                slice.amount.add(facts.bytes);
                slice.bytesByTool[facts.tool] += facts.bytes;
            }
        };
        count(listing.byTool[facts.tool], hasTarget && hasAge);
        count(listing.byTarget[facts.target], hasTool && hasAge);
        count(listing.byAge[age], hasTool && hasTarget);
        if (hasTheRest && hasTool && hasTarget && hasAge) {
            passes[slot] = true;
            listing.amount.add(facts.bytes);
            listing.largestItemBytes = std::max(listing.largestItemBytes, facts.bytes);
        }
    }
    return passes;
}

template <typename KeyOf>
std::vector<Slot> sortedBy(const CacheSnapshot& snapshot, bool isDescending, KeyOf keyOf) {
    std::vector<Slot> slots = snapshot.presentSlots();
    std::vector<std::pair<decltype(keyOf(Slot())), Slot>> keyed;
    keyed.reserve(slots.size());
    for (const Slot slot : slots)
        keyed.emplace_back(keyOf(slot), slot);
    std::sort(keyed.begin(), keyed.end());
    std::ranges::transform(keyed, slots.begin(), [](const auto& each) { return each.second; });
    if (isDescending)
        std::ranges::reverse(slots);
    return slots;
}

/// So that sm_90 comes before sm_100.
std::pair<int, std::string_view> targetRank(std::string_view target) {
    const std::size_t digits = std::min(target.find_first_of("0123456789"), target.size());
    int capability = 0;
    std::from_chars(target.data() + digits, target.data() + target.size(), capability);
    return {capability, target};
}

std::vector<Slot> sortedSlots(const CacheSnapshot& snapshot, CacheColumn column, bool isDescending) {
    if (column == CacheColumn::Kernels || column == CacheColumn::Tool || column == CacheColumn::Target) {
        return sortedBy(snapshot, isDescending, [&](Slot slot) -> std::pair<int, std::string_view> {
            if (column == CacheColumn::Kernels)
                return {0, snapshot.facts[slot].searchText};
            const ItemFacts& facts = snapshot.facts[slot];
            return column == CacheColumn::Tool ? std::pair(0, nameOf(static_cast<Tool>(facts.tool)))
                                               : targetRank(snapshot.targets[facts.target]);
        });
    }
    return sortedBy(snapshot, isDescending, [&](Slot slot) -> std::int64_t {
        const ItemFacts& facts = snapshot.facts[slot];
        switch (column) {
        case CacheColumn::Registers:
            return snapshot.item(slot).registers;
        case CacheColumn::Size:
            return static_cast<std::int64_t>(facts.bytes);
        case CacheColumn::State:
            return facts.state;
        case CacheColumn::Pin:
            return facts.isPinned ? 0 : 1;
        default:
            return facts.lastUsedAt;
        }
    });
}

void addRows(CacheListing& listing) {
    const auto addItems = [&](std::span<const Slot> slots) {
        for (const Slot slot : slots)
            listing.rows.push_back({slot, false});
    };
    if (listing.query.grouping == Grouping::None) {
        listing.rows.reserve(listing.shown.size());
        return addItems(listing.shown);
    }
    for (std::uint32_t index = 0; index < listing.groups.size(); ++index) {
        const ItemGroup& group = listing.groups[index];
        listing.rows.push_back({index, true});
        if (group.isOpen)
            addItems(listing.membersOf(group));
    }
}

} // namespace

CacheListing CacheListingBuilder::arrange(const std::shared_ptr<const CacheSnapshot>& snapshot, const CacheQuery& query,
                                          std::int64_t now) {
    const bool isNew = m_snapshot.lock() != snapshot;
    if (isNew || query.sortColumn != m_query.sortColumn || query.isDescending != m_query.isDescending)
        m_order = sortedSlots(*snapshot, query.sortColumn, query.isDescending);
    if (isNew || query.grouping != m_query.grouping)
        findGroups(*snapshot, query.grouping);
    m_snapshot = snapshot;
    m_query = query;

    CacheListing listing{.snapshot = snapshot, .query = query};
    const std::vector<bool> passes = applyFilter(listing, now);
    listing.shown.reserve(m_order.size());
    std::ranges::copy_if(m_order, std::back_inserter(listing.shown), [&](Slot slot) { return passes[slot]; });
    if (query.grouping != Grouping::None)
        group(listing);
    addRows(listing);
    return listing;
}

void CacheListingBuilder::findGroups(const CacheSnapshot& snapshot, Grouping grouping) {
    m_groupKeys.clear();
    if (grouping == Grouping::None)
        return;
    m_groupBySlot.resize(snapshot.facts.size());
    const auto keyOf = [&](Slot slot) -> std::uint64_t {
        const CacheItem& item = snapshot.item(slot);
        return grouping == Grouping::Duplicates ? item.codeHash
                                                : std::hash<std::string_view>()(groupNameOf(item, grouping));
    };
    for (const Slot slot : sortedBy(snapshot, false, keyOf)) {
        if (const std::uint64_t key = keyOf(slot); m_groupKeys.empty() || m_groupKeys.back() != key)
            m_groupKeys.push_back(key);
        m_groupBySlot[slot] = static_cast<std::uint32_t>(m_groupKeys.size() - 1);
    }
}

void CacheListingBuilder::group(CacheListing& listing) const {
    const CacheQuery& query = listing.query;
    std::vector<ItemGroup> groups(m_groupKeys.size());
    std::vector<std::uint32_t> order; // Of first appearance, so that groups sort as their members do.
    for (const Slot slot : listing.shown) {
        const std::uint32_t index = m_groupBySlot[slot];
        const ItemFacts& facts = listing.snapshot->facts[slot];
        ItemGroup& group = groups[index];
        if (group.amount.entries == 0)
            order.push_back(index);
        group.lastUsedAt = std::max(group.lastUsedAt, facts.lastUsedAt);
        group.amount.add(facts.bytes);
        group.wastedBytes += facts.copy == CopyKind::Extra ? facts.bytes : 0;
    }
    if (query.sortColumn == CacheColumn::Size) {
        const std::int64_t direction = query.isDescending ? -1 : 1;
        std::ranges::stable_sort(order, {}, [&](std::uint32_t index) {
            return direction * static_cast<std::int64_t>(groups[index].amount.bytes);
        });
    }

    std::size_t memberCount = 0;
    listing.groups.reserve(order.size());
    for (const std::uint32_t index : order) {
        ItemGroup& group = groups[index];
        group.key = m_groupKeys[index];
        group.first = std::exchange(memberCount, memberCount + group.amount.entries);
        group.isOpen = (query.grouping == Grouping::Duplicates) != query.toggledGroups.contains(group.key);
        listing.wastedBytes += group.wastedBytes;
        listing.largestGroupBytes = std::max(listing.largestGroupBytes, group.amount.bytes);
        listing.groups.push_back(group);
    }
    std::vector<Slot> members(memberCount);
    for (const Slot slot : listing.shown)
        members[groups[m_groupBySlot[slot]].first++] = slot;
    listing.shown = std::move(members);
}

std::string_view groupNameOf(const CacheItem& item, Grouping grouping) {
    switch (grouping) {
    case Grouping::Tool:
        return titleOf(item.tool);
    case Grouping::Target:
        return item.target;
    case Grouping::Source:
        return item.sourceName;
    default:
        return item.kernels.empty() ? std::string_view() : item.kernels.front();
    }
}

} // namespace kp

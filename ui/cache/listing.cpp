#include "ui/cache/listing.h"

#include "core/base/text.h"

#include <algorithm>
#include <charconv>
#include <sstream>

namespace kp::ui {
namespace {

/// Whether it starts as a hexadecimal or base 32 hash does. A shorter word would match hashes by chance, as "add" does.
bool mayBeHash(std::string_view word) {
    constexpr std::size_t shortest = 6;
    const auto startsWithOnly = [&](std::string_view digits) { return word.find_first_not_of(digits) >= shortest; };
    return word.size() >= shortest &&
           (startsWithOnly("0123456789abcdef") || startsWithOnly("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"));
}

class WordMatcher {
public:
    explicit WordMatcher(const std::string& text) {
        std::istringstream words(text);
        for (std::string word; words >> word;)
            m_words.push_back({foldCase(word), mayBeHash(word) ? word : std::string()});
    }

    bool matches(const CacheSnapshot& snapshot, Slot slot) const {
        return std::ranges::all_of(m_words, [&](const Word& word) {
            if (snapshot.facts[slot].searchText.find(word.folded) != std::string_view::npos)
                return true;
            return !word.hash.empty() && (snapshot.item(slot).id.starts_with(word.hash) ||
                                          contains(snapshot.item(slot).relativePath, word.hash));
        });
    }

private:
    struct Word {
        std::string folded;
        std::string hash; ///< Empty for a word that is none.
    };

    std::vector<Word> m_words;
};

std::size_t ageBandOf(std::int64_t lastUsedAt, std::int64_t now) {
    constexpr std::int64_t secondsPerDay = 86'400;
    return static_cast<std::size_t>(
        std::ranges::count_if(ageBandEnds, [&](std::int64_t end) { return lastUsedAt <= now - end * secondsPerDay; }));
}

/// Fills in the charts, and gives by slot whether the item passes.
std::vector<bool> applyFilter(CacheListing& listing, std::int64_t now) {
    const CacheSnapshot& snapshot = *listing.snapshot;
    const CacheFilter& filter = listing.query.filter;
    const WordMatcher words(filter.text);
    const auto target = std::ranges::find(snapshot.targets, filter.target) - snapshot.targets.begin();
    listing.byTarget.resize(snapshot.targets.size());
    std::vector<bool> passes(snapshot.facts.size());
    for (Slot slot = 0; slot < snapshot.facts.size(); ++slot) {
        const ItemFacts& facts = snapshot.facts[slot];
        if (!facts.isPresent)
            continue;
        const std::size_t age = ageBandOf(facts.lastUsedAt, now);
        const bool hasTool = !filter.tool || static_cast<Tool>(facts.tool) == *filter.tool;
        const bool hasTarget = !filter.target || facts.target == target;
        const bool hasAge = !filter.ageBand || age == *filter.ageBand;
        const bool hasTheRest = (!filter.state || static_cast<EntryState>(facts.state) == *filter.state) &&
                                (!filter.isPinnedOnly || facts.isPinned) && words.matches(snapshot, slot);
        const auto count = [&](Slice& slice, bool passesOtherCharts) {
            slice.unfiltered.add(facts.bytes);
            if (hasTheRest && passesOtherCharts) {
                slice.amount.add(facts.bytes);
                slice.bytesByTool[facts.tool] += facts.bytes;
            }
        };
        count(listing.byTool[facts.tool], hasTarget && hasAge);
        count(listing.byTarget[facts.target], hasTool && hasAge);
        count(listing.byAge[age], hasTool && hasTarget);
        passes[slot] = hasTheRest && hasTool && hasTarget && hasAge;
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

CacheListing Arranger::arrange(const std::shared_ptr<const CacheSnapshot>& snapshot, const CacheQuery& query,
                               std::int64_t now) {
    const bool isNew = m_snapshot.lock() != snapshot;
    if (isNew || query.sortColumn != m_query.sortColumn || query.isDescending != m_query.isDescending)
        m_order = sortedSlots(*snapshot, query.sortColumn, query.isDescending);
    if (isNew || query.grouping != m_query.grouping)
        findGroups(*snapshot, query.grouping);
    m_snapshot = snapshot;
    m_query = query;

    CacheListing listing{.snapshot = snapshot, .query = query};
    std::vector<bool> passes = applyFilter(listing, now);
    listing.shown.reserve(m_order.size());
    std::ranges::copy_if(m_order, std::back_inserter(listing.shown), [&](Slot slot) { return passes[slot]; });
    if (query.grouping != Grouping::None)
        group(listing);
    if (query.grouping == Grouping::Duplicates) {
        passes.assign(passes.size(), false);
        for (const Slot slot : listing.shown)
            passes[slot] = true;
    }
    // By slot, which unlike the order shown reads memory from end to end.
    for (Slot slot = 0; slot < passes.size(); ++slot) {
        if (passes[slot]) {
            listing.amount.add(snapshot->facts[slot].bytes);
            listing.largestItemBytes = std::max(listing.largestItemBytes, snapshot->facts[slot].bytes);
        }
    }
    addRows(listing);
    return listing;
}

void Arranger::findGroups(const CacheSnapshot& snapshot, Grouping grouping) {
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

void Arranger::group(CacheListing& listing) const {
    const CacheQuery& query = listing.query;
    const bool isDuplicates = query.grouping == Grouping::Duplicates;
    std::vector<ItemGroup> groups(m_groupKeys.size());
    std::vector<Slot> newest(groups.size());
    std::vector<std::uint32_t> order; // Of first appearance, so that groups sort as their members do.
    for (const Slot slot : listing.shown) {
        const std::uint32_t index = m_groupBySlot[slot];
        const ItemFacts& facts = listing.snapshot->facts[slot];
        ItemGroup& group = groups[index];
        if (group.amount.entries == 0)
            order.push_back(index);
        if (group.amount.entries == 0 || std::tie(facts.lastUsedAt, slot) > std::tie(group.lastUsedAt, newest[index])) {
            group.lastUsedAt = facts.lastUsedAt;
            newest[index] = slot;
        }
        group.amount.add(facts.bytes);
    }
    const auto isLeftOut = [&](std::uint32_t index) {
        return isDuplicates && (m_groupKeys[index] == 0 || groups[index].amount.entries < 2);
    };
    std::erase_if(order, isLeftOut);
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
        group.isOpen = isDuplicates != query.toggledGroups.contains(group.key);
        group.wastedBytes = isDuplicates ? group.amount.bytes - listing.snapshot->facts[newest[index]].bytes : 0;
        listing.wastedBytes += group.wastedBytes;
        listing.largestGroupBytes = std::max(listing.largestGroupBytes, group.amount.bytes);
        listing.groups.push_back(group);
    }
    std::vector<Slot> members(memberCount);
    for (const Slot slot : listing.shown) {
        if (const std::uint32_t index = m_groupBySlot[slot]; !isLeftOut(index))
            members[groups[index].first++] = slot;
    }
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

} // namespace kp::ui

#pragma once

#include "core/cache/purge.h"
#include "ui/cache/snapshot.h"

#include <array>
#include <set>

namespace kp::ui {

enum class CacheColumn { Kernels, Tool, Target, Registers, Size, LastUsed, State, Pin };
inline constexpr int cacheColumnCount = 8;

enum class Grouping { None, Tool, Target, Kernel, Source, Duplicates };

/// The upper ends, in days, of all bands of age but the last.
inline constexpr std::array<std::int64_t, 5> ageBandEnds{1, 7, 30, 90, 365};
inline constexpr std::size_t ageBandCount = ageBandEnds.size() + 1;

/// An item is shown when it meets every condition that is set.
struct CacheFilter {
    /// Words that must each be in a kernel, the source's name, the target or the tool. A hash may instead start
    /// the id or be in the path.
    std::string text;
    std::optional<Tool> tool;
    std::optional<std::string> target;
    std::optional<std::size_t> ageBand;
    std::optional<EntryState> state;
    bool isPinnedOnly = false;

    bool operator==(const CacheFilter&) const = default;
};

struct CacheQuery {
    CacheFilter filter;
    CacheColumn sortColumn = CacheColumn::LastUsed;
    bool isDescending = true;
    Grouping grouping = Grouping::None;
    /// The keys of the groups that are not as they start: duplicates start open, and the others closed.
    std::set<std::uint64_t> toggledGroups;

    bool operator==(const CacheQuery&) const = default;
};

/// A bar of a chart. It counts what passes every condition but that chart's own.
struct Slice {
    Amount amount;
    std::array<std::uint64_t, toolCount> bytesByTool{};
    Amount unfiltered;
};

struct ItemGroup {
    std::uint64_t key = 0; ///< The same in every listing.
    std::size_t first = 0; ///< Its members start here in CacheListing::shown.
    Amount amount;
    std::int64_t lastUsedAt = 0;
    std::uint64_t wastedBytes = 0; ///< Of duplicates: all but the most recently used.
    bool isOpen = false;
};

struct ListingRow {
    std::uint32_t index = 0; ///< A slot, or an index into CacheListing::groups.
    bool isGroup = false;
};

/// A snapshot as a query shows it.
struct CacheListing {
    std::shared_ptr<const CacheSnapshot> snapshot = std::make_shared<CacheSnapshot>();
    CacheQuery query;
    std::vector<Slot> shown; ///< In order, with the members of closed groups.
    std::vector<ItemGroup> groups;
    std::vector<ListingRow> rows;
    Amount amount;
    std::uint64_t wastedBytes = 0;
    std::uint64_t largestItemBytes = 1;
    std::uint64_t largestGroupBytes = 1;
    std::array<Slice, toolCount> byTool;
    std::vector<Slice> byTarget; ///< As CacheSnapshot::targets.
    std::array<Slice, ageBandCount> byAge;

    std::span<const Slot> membersOf(const ItemGroup& group) const {
        return std::span(shown).subspan(group.first, group.amount.entries);
    }
};

/// Some of a snapshot's items.
struct ItemSet {
    std::shared_ptr<const CacheSnapshot> snapshot;
    std::vector<Slot> slots;
    Chosen how = Chosen::InBulk;
};

/// Makes listings. It keeps the order and the groups of the last, so that a new filter costs one pass.
class Arranger {
public:
    CacheListing arrange(const std::shared_ptr<const CacheSnapshot>& snapshot, const CacheQuery& query,
                         std::int64_t now);

private:
    void findGroups(const CacheSnapshot& snapshot, Grouping grouping);
    void group(CacheListing& listing) const;

    std::weak_ptr<const CacheSnapshot> m_snapshot;
    CacheQuery m_query;
    std::vector<Slot> m_order;
    std::vector<std::uint32_t> m_groupBySlot;
    std::vector<std::uint64_t> m_groupKeys;
};

/// What the items of a group have in common; for duplicates, the kernel.
std::string_view groupNameOf(const CacheItem& item, Grouping grouping);

} // namespace kp::ui

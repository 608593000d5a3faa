#pragma once

#include "core/cache/snapshot.h"

#include <array>
#include <set>

namespace kp {

enum class CacheColumn { Kernels, Tool, Target, Registers, Size, LastUsed, State, Pin };
inline constexpr int cacheColumnCount = 8;

enum class Grouping { None, Tool, Target, Kernel, Source, Duplicates };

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
struct ChartSlice {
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
    std::array<ChartSlice, toolCount> byTool;
    std::vector<ChartSlice> byTarget; ///< As CacheSnapshot::targets.
    std::array<ChartSlice, ageBands.size()> byAge;

    std::span<const Slot> membersOf(const ItemGroup& group) const {
        return std::span(shown).subspan(group.first, group.amount.entries);
    }
};

/// Makes listings. It keeps the order and the groups of the last, so that a new filter costs one pass.
class CacheListingBuilder {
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

} // namespace kp

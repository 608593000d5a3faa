#pragma once

#include "core/cache/item.h"

#include <chrono>
#include <map>

/// The rules by which `kpad cache` and the window choose among the items of caches, and add them up.
namespace kp {

inline constexpr std::size_t toolCount = enumNames(Tool{}).size();

/// Pointers into a list that the caller keeps.
using ItemSelection = std::vector<const CacheItem*>;

struct Amount {
    std::size_t entries = 0;
    std::uint64_t bytes = 0;

    void add(std::uint64_t entryBytes) {
        ++entries;
        bytes += entryBytes;
    }
};

struct ToolAmounts {
    Amount all;
    std::array<Amount, toolCount> byTool;

    void add(Tool tool, std::uint64_t bytes) {
        all.add(bytes);
        byTool.at(static_cast<std::size_t>(tool)).add(bytes);
    }
};

struct AgeBand {
    std::string_view name;
    std::chrono::seconds below;
};

inline constexpr std::array<AgeBand, 6> ageBands{{{"day", std::chrono::days(1)},
                                                  {"week", std::chrono::days(7)},
                                                  {"month", std::chrono::days(30)},
                                                  {"quarter", std::chrono::days(90)},
                                                  {"year", std::chrono::days(365)},
                                                  {"older", std::chrono::seconds::max()}}};

/// The index of the first band that fits.
std::size_t ageBandOf(std::int64_t lastUsedAt, std::int64_t now);

/// What an item is among those with the same code. Each is further from being needed than the one before.
enum class CopyKind : std::uint8_t { Only, LatestUsed, Extra };

/// One for each of `all`, which may hold nulls. Filters apply afterwards, so they never change which copy is kept.
std::vector<CopyKind> classifyCopies(const ItemSelection& all);

/// An item passes when it meets every condition that is set. Texts match in any case.
struct CacheFilter {
    /// Words that must each be in a kernel, the source's name, the target or the tool. A hash may instead start
    /// the id or be in the path.
    std::string search;
    /// Part of a kernel's name, of the source's name or of the id. Unlike a search it never matches a tool, or a
    /// purge of the name "warp" would remove all that Warp has cached.
    std::string name;
    std::optional<Tool> tool;
    std::optional<std::string> target; ///< One of the item's targets; empty for items that name none.
    std::optional<std::size_t> ageBand;
    std::optional<std::chrono::seconds> unusedFor;
    std::optional<EntryState> state;
    bool isStaleOrDamagedOnly = false;
    bool isPinnedOnly = false;
    CopyKind leastCopy = CopyKind::Only; ///< LatestUsed leaves all duplicates, and Extra those that can go.

    bool operator==(const CacheFilter&) const = default;
};

/// What filters and totals read, packed so that a pass over every item stays in the processor's cache.
struct ItemFacts {
    std::string_view searchText; ///< searchTextOf() the item.
    std::uint64_t bytes = 0;
    std::int64_t lastUsedAt = 0;
    std::uint32_t target = 0; ///< Index into CacheSnapshot::targets.
    std::uint32_t folder = 0; ///< Index into CacheSnapshot::folders.
    std::uint8_t tool = 0;
    std::uint8_t state = 0;
    CopyKind copy = CopyKind::Only;
    bool isPinned = false;
    bool isPresent = false;
};

/// Without the indices and the kind of copy, which depend on other items.
ItemFacts factsOf(const CacheItem& item, std::string_view searchText);
/// In lower case. It starts with the item's name, so it also sorts by that.
std::string searchTextOf(const CacheItem& item);

/// Applies a filter. The conditions that have a chart are apart, since each chart leaves out its own.
class ItemMatcher {
public:
    ItemMatcher(CacheFilter filter, std::int64_t now);

    bool matches(const CacheItem& item, CopyKind copy = CopyKind::Only) const;

    bool hasTool(Tool tool) const { return !m_filter.tool || tool == *m_filter.tool; }
    bool hasTarget(const std::string& targets) const;
    bool hasAgeBand(std::size_t band) const { return !m_filter.ageBand || band == *m_filter.ageBand; }
    /// It reads `item` only for a name or a hash.
    bool hasTheRest(const ItemFacts& facts, const CacheItem& item) const;

private:
    struct Word {
        std::string folded;
        std::string hash; ///< Empty for a word that is none.
    };

    CacheFilter m_filter;
    std::int64_t m_now;
    std::vector<Word> m_words;
};

ItemSelection selectAll(std::span<const CacheItem> items);
/// Those of `among` that pass, in their order. It is a part of `all`, in which duplicates are sought.
ItemSelection selectItems(const ItemSelection& all, ItemSelection among, const CacheFilter& filter, std::int64_t now);

struct CacheSummary {
    Amount all;
    std::size_t stale = 0;
    std::size_t damaged = 0;
    std::size_t pinned = 0;
    std::map<Tool, Amount> byTool;
    std::map<std::string, Amount> byTarget; ///< Without those whose target is unknown.
    std::array<Amount, ageBands.size()> byAge;
};

CacheSummary summarise(const ItemSelection& items, std::int64_t now);

std::string_view fileNameOf(std::string_view path);
/// The kernels, or else the best name that there is.
std::string nameOfItem(const CacheItem& item);

} // namespace kp

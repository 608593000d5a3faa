#include "core/cache/query.h"

#include "core/base/text.h"
#include "core/base/unicode.h"

#include <utf8cpp/utf8.h>

#include <algorithm>
#include <locale>
#include <sstream>
#include <unordered_set>

namespace kp {
namespace {

std::string foldCase(std::string_view text) {
    if (isAscii(text))
        return toLower(text);
    static const std::locale unicode("C.UTF-8");
    std::u32string letters = utf8::utf8to32(utf8::replace_invalid(text));
    for (char32_t& letter : letters)
        letter = static_cast<char32_t>(std::tolower(std::toupper(static_cast<wchar_t>(letter), unicode), unicode));
    return utf8::utf32to8(letters);
}

/// Whether it starts as a hexadecimal or base 32 hash does. A shorter word would match hashes by chance, as "add" does.
bool mayBeHash(std::string_view word) {
    constexpr std::size_t shortest = 6;
    const auto startsWithOnly = [&](std::string_view digits) { return word.find_first_not_of(digits) >= shortest; };
    return word.size() >= shortest &&
           (startsWithOnly("0123456789abcdef") || startsWithOnly("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"));
}

} // namespace

std::size_t ageBandOf(std::int64_t lastUsedAt, std::int64_t now) {
    return std::count_if(ageBands.begin(), ageBands.end() - 1,
                         [&](const AgeBand& band) { return lastUsedAt <= now - band.below.count(); });
}

std::vector<CopyKind> classifyCopies(const ItemSelection& all) {
    std::vector<std::pair<std::uint64_t, std::size_t>> byCode;
    for (std::size_t index = 0; index < all.size(); ++index) {
        if (all[index] != nullptr && all[index]->codeHash != 0 && all[index]->state != EntryState::Damaged)
            byCode.emplace_back(all[index]->codeHash, index);
    }
    // Many entries are written in one second. The lowest id then stays, whatever order the scan found them in.
    std::ranges::sort(byCode, [&](const auto& left, const auto& right) {
        const CacheItem& first = *all[left.second];
        const CacheItem& second = *all[right.second];
        return std::tie(left.first, second.lastUsedAt, first.id, first.root->folder) <
               std::tie(right.first, first.lastUsedAt, second.id, second.root->folder);
    });
    std::vector<CopyKind> kinds(all.size(), CopyKind::Only);
    for (std::size_t next = 1; next < byCode.size(); ++next) {
        if (byCode[next].first == byCode[next - 1].first) {
            CopyKind& before = kinds[byCode[next - 1].second];
            before = std::max(before, CopyKind::LatestUsed);
            kinds[byCode[next].second] = CopyKind::Extra;
        }
    }
    return kinds;
}

ItemFacts factsOf(const CacheItem& item, std::string_view searchText) {
    return {.searchText = searchText,
            .bytes = item.bytes,
            .lastUsedAt = item.lastUsedAt,
            .tool = static_cast<std::uint8_t>(item.tool),
            .state = static_cast<std::uint8_t>(item.state),
            .isPinned = item.isPinned,
            .isPresent = true};
}

std::string searchTextOf(const CacheItem& item) {
    return foldCase(
        fmt::format("{}\n{}\n{}\n{}", nameOfItem(item), fileNameOf(item.sourceName), item.target, nameOf(item.tool)));
}

ItemMatcher::ItemMatcher(CacheFilter filter, std::int64_t now) : m_filter(std::move(filter)), m_now(now) {
    m_filter.name = foldCase(m_filter.name);
    std::istringstream words(m_filter.search);
    for (std::string word; words >> word;)
        m_words.push_back({foldCase(word), mayBeHash(word) ? word : std::string()});
}

bool ItemMatcher::matches(const CacheItem& item, CopyKind copy) const {
    const std::string searchText = m_words.empty() ? "" : searchTextOf(item);
    ItemFacts facts = factsOf(item, searchText);
    facts.copy = copy;
    return hasTool(item.tool) && hasTarget(item.target) && hasAgeBand(ageBandOf(item.lastUsedAt, m_now)) &&
           hasTheRest(facts, item);
}

/// A fatbin, or a module of Warp, may have several.
bool ItemMatcher::hasTarget(const std::string& targets) const {
    const std::optional<std::string>& wanted = m_filter.target;
    return !wanted || targets == *wanted ||
           (targets.size() > wanted->size() && contains(", " + targets + ", ", ", " + *wanted + ", "));
}

bool ItemMatcher::hasTheRest(const ItemFacts& facts, const CacheItem& item) const {
    const auto hasName = [&](std::string_view name) { return contains(foldCase(name), m_filter.name); };
    const auto hasWord = [&](const Word& word) {
        return facts.searchText.find(word.folded) != npos ||
               (!word.hash.empty() && (item.id.starts_with(word.hash) || contains(item.relativePath, word.hash)));
    };
    const auto state = static_cast<EntryState>(facts.state);
    return (!m_filter.state || state == *m_filter.state) &&
           (!m_filter.isStaleOrDamagedOnly || state != EntryState::Ok) && (!m_filter.isPinnedOnly || facts.isPinned) &&
           facts.copy >= m_filter.leastCopy &&
           (!m_filter.unusedFor || facts.lastUsedAt <= m_now - m_filter.unusedFor->count()) &&
           std::ranges::all_of(m_words, hasWord) &&
           (m_filter.name.empty() || std::ranges::any_of(item.kernels, hasName) ||
            hasName(fileNameOf(item.sourceName)) || contains(item.id, m_filter.name));
}

ItemSelection selectAll(std::span<const CacheItem> items) {
    ItemSelection all(items.size());
    std::transform(items.begin(), items.end(), all.begin(), [](const CacheItem& item) { return &item; });
    return all;
}

ItemSelection selectItems(const ItemSelection& all, ItemSelection among, const CacheFilter& filter, std::int64_t now) {
    const bool wantsCopies = filter.leastCopy != CopyKind::Only;
    const std::vector<CopyKind> kinds = wantsCopies ? classifyCopies(all) : std::vector<CopyKind>();
    std::unordered_set<const CacheItem*> copies;
    for (std::size_t index = 0; index < kinds.size(); ++index) {
        if (kinds[index] >= filter.leastCopy)
            copies.insert(all[index]);
    }
    const ItemMatcher matcher(filter, now);
    std::erase_if(among, [&](const CacheItem* item) {
        return !matcher.matches(*item, copies.contains(item) ? filter.leastCopy : CopyKind::Only);
    });
    return among;
}

CacheSummary summarise(const ItemSelection& items, std::int64_t now) {
    CacheSummary summary;
    for (const CacheItem* item : items) {
        summary.all.add(item->bytes);
        summary.stale += item->state == EntryState::Stale ? 1 : 0;
        summary.damaged += item->state == EntryState::Damaged ? 1 : 0;
        summary.pinned += item->isPinned ? 1 : 0;
        summary.byTool[item->tool].add(item->bytes);
        if (!item->target.empty())
            summary.byTarget[item->target].add(item->bytes);
        summary.byAge.at(ageBandOf(item->lastUsedAt, now)).add(item->bytes);
    }
    return summary;
}

std::string_view fileNameOf(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

std::string nameOfItem(const CacheItem& item) {
    if (!item.kernels.empty())
        return join(item.kernels, ", ");
    return std::string(fileNameOf(item.sourceName.empty() ? item.relativePath : item.sourceName));
}

} // namespace kp

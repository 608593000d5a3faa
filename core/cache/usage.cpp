#include "core/cache/usage.h"

#include "core/base/error.h"
#include "core/cache/journal.h"
#include "core/cache/layout.h"

#include <random>

namespace kp {
namespace {

struct Counts {
    std::uint64_t hits = 0;
    std::uint64_t misses = 0;
    std::uint64_t microsecondsSaved = 0;
    std::uint64_t evictions = 0;
};

struct Eviction {
    std::array<char, 16> idStart{}; ///< All zeros stands for the evictions up to that time that were dropped.
    std::chrono::nanoseconds at{};
};

constexpr std::size_t evictionsRemembered = 20'000;

fs::path usageFile(const fs::path& root) {
    return upkeepFolder(root) / "usage";
}

Journal evictionJournal(const fs::path& root) {
    return Journal(upkeepFolder(root) / "evictions");
}

Counts sumOf(const Journal& journal) {
    Counts sum;
    for (const Counts& each : journal.readAll<Counts>()) {
        sum.hits += each.hits;
        sum.misses += each.misses;
        sum.microsecondsSaved += each.microsecondsSaved;
        sum.evictions += each.evictions;
    }
    return sum;
}

/// Renaming takes the records out of every other writer's way, and gives them to one process alone. The name is that
/// of a temporary file, so that a sweep finds it if this process is killed.
void foldIntoOneRecord(const fs::path& root) {
    const fs::path claimed = upkeepFolder(root) / fmt::format(".kernelpad-{:08x}.tmp", std::random_device()());
    std::error_code error;
    fs::rename(usageFile(root), claimed, error);
    if (error)
        return;
    Journal(usageFile(root)).append(recordOf(sumOf(Journal(claimed))));
    Journal(claimed).remove();
}

void add(const fs::path& root, const Counts& counts) {
    constexpr std::uint64_t foldAtBytes = 32U << 10U;
    if (Journal(usageFile(root)).append(recordOf(counts), foldAtBytes))
        foldIntoOneRecord(root);
}

std::array<char, 16> startOf(std::string_view id) {
    std::array<char, 16> start{};
    id.copy(start.data(), start.size());
    return start;
}

} // namespace

void countHit(const fs::path& root, double millisecondsSaved) {
    constexpr double day = 86'400'000;
    const double plausible = millisecondsSaved > 0 ? std::min(millisecondsSaved, day) : 0;
    add(root, {.hits = 1, .microsecondsSaved = static_cast<std::uint64_t>(plausible * 1000)});
}

void countMiss(const fs::path& root) {
    add(root, {.misses = 1});
}

void noteEvictions(const fs::path& root, std::span<const std::string> ids) {
    if (ids.empty())
        return;
    add(root, {.evictions = ids.size()});
    constexpr std::uint64_t shortenEveryBytes = 256U << 10U;
    const Journal journal = evictionJournal(root);
    const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
    bool hasGrown = false;
    for (const std::string& id : ids)
        hasGrown = journal.append(recordOf(Eviction{startOf(id), now}), shortenEveryBytes) || hasGrown;
    const std::vector<Eviction> all = hasGrown ? journal.readAll<Eviction>() : std::vector<Eviction>();
    if (all.size() <= evictionsRemembered)
        return;
    const auto firstKept = all.end() - evictionsRemembered;
    std::vector<Bytes> kept{recordOf(Eviction{.at = firstKept->at})};
    std::transform(firstKept, all.end(), std::back_inserter(kept), recordOf<Eviction>);
    journal.rewrite(kept);
}

RemovalCause removalOf(const fs::path& root, std::string_view id, std::chrono::nanoseconds storedAt) {
    bool wasEvicted = false;
    bool mayBeForgotten = false;
    const bool isSound = evictionJournal(root).read([&](ByteView body) {
        const auto eviction = body.size() >= sizeof(Eviction) ? loadRaw<Eviction>(body.data()) : Eviction();
        wasEvicted = wasEvicted || (eviction.at >= storedAt && eviction.idStart == startOf(id));
        mayBeForgotten = mayBeForgotten || (eviction.at >= storedAt && eviction.idStart == startOf(""));
    });
    if (wasEvicted)
        return RemovalCause::Evicted;
    return isSound && !mayBeForgotten ? RemovalCause::Purged : RemovalCause::Unknown;
}

CacheUsage readUsage(const fs::path& root) {
    const Counts sum = sumOf(Journal(usageFile(root)));
    return {sum.hits, sum.misses, static_cast<double>(sum.microsecondsSaved) / 1000, sum.evictions};
}

void resetUsage(const fs::path& root) {
    std::error_code error;
    if (fs::remove(usageFile(root), error); error)
        throw systemFailure("Cannot remove {}: {}.", usageFile(root).string(), error.message());
}

} // namespace kp

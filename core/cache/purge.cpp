#include "core/cache/purge.h"

#include "core/base/text.h"
#include "core/cache/foreign/removal.h"
#include "core/cache/lookup.h"

#include <unordered_set>

namespace kp {
namespace {

/// Equal for the items of one ComputeCache. It is at the root, or in the one folder below that counts as the root.
std::string computeCacheOf(const CacheItem& item) {
    return (item.root->folder / (item.relativePath.starts_with("ComputeCache/") ? "ComputeCache" : "")).string();
}

bool isComputeCachePart(const CacheItem& item) {
    return item.tool == Tool::Driver && item.isPurgeable;
}

std::string entriesStay(std::size_t count) {
    return counted(count, "entry", "entries") + (count == 1 ? " stays" : " stay");
}

/// The chosen items that stay, by reason.
struct KeptCounts {
    std::size_t pinned = 0;
    std::size_t loose = 0;
    std::map<std::string, std::size_t> byRoot;
    std::size_t computeCacheParts = 0;

    std::vector<std::string> describe() const {
        std::vector<std::string> sentences;
        if (pinned != 0)
            sentences.push_back(fmt::format("{}: pinned entries are not purged.", entriesStay(pinned)));
        if (loose != 0) {
            sentences.push_back(fmt::format("{} {}: a file that is in no cache goes only when it is chosen by itself.",
                                            counted(loose, "loose binary", "loose binaries"),
                                            loose == 1 ? "stays" : "stay"));
        }
        for (const auto& [root, count] : byRoot) {
            sentences.push_back(fmt::format("{}: {} is not itself a cache. Give the cache's own folder as the root.",
                                            entriesStay(count), root));
        }
        if (computeCacheParts != 0) {
            sentences.push_back(
                fmt::format("{}: the driver's ComputeCache goes whole or not at all.", entriesStay(computeCacheParts)));
        }
        return sentences;
    }
};

} // namespace

ItemSelection selectDownTo(const ItemSelection& items, std::uint64_t bytes) {
    // A ComputeCache is one unit, and as recently used as its latest entry.
    std::map<std::string, std::int64_t> lastUseOfComputeCache;
    std::uint64_t left = 0;
    for (const CacheItem* item : items) {
        left += item->bytes;
        if (isComputeCachePart(*item)) {
            std::int64_t& latest = lastUseOfComputeCache[computeCacheOf(*item)];
            latest = std::max(latest, item->lastUsedAt);
        }
    }
    struct Ranked {
        std::int64_t lastUsedAt;
        const void* unit; ///< Null for an item that goes alone.
        const CacheItem* item;
    };
    std::vector<Ranked> ranked;
    for (const CacheItem* item : items) {
        if (isComputeCachePart(*item)) {
            const std::int64_t& latest = lastUseOfComputeCache[computeCacheOf(*item)];
            ranked.push_back({latest, &latest, item});
        } else if (item->isPurgeable && !item->isPinned) {
            ranked.push_back({item->lastUsedAt, nullptr, item});
        }
    }
    std::stable_sort(ranked.begin(), ranked.end(), [](const Ranked& first, const Ranked& second) {
        return first.lastUsedAt != second.lastUsedAt ? first.lastUsedAt < second.lastUsedAt
                                                     : std::less()(first.unit, second.unit);
    });
    ItemSelection chosen;
    const void* unit = nullptr;
    for (const Ranked& each : ranked) {
        if (left <= bytes && (unit == nullptr || each.unit != unit))
            break;
        chosen.push_back(each.item);
        left -= each.item->bytes;
        unit = each.unit;
    }
    return chosen;
}

PurgePlan planPurge(const ItemSelection& all, const ItemSelection& chosen, Chosen how) {
    std::unordered_set<const CacheItem*> waiting(chosen.begin(), chosen.end());
    std::unordered_set<std::string> partlyChosen;
    for (const CacheItem* item : all) {
        if (isComputeCachePart(*item) && !waiting.contains(item))
            partlyChosen.insert(computeCacheOf(*item));
    }
    PurgePlan plan;
    KeptCounts kept;
    bool hasInductor = false;
    for (const CacheItem* item : chosen) {
        if (waiting.erase(item) == 0)
            continue;
        if (item->isPinned) {
            ++kept.pinned;
        } else if (item->tool == Tool::Loose && how != Chosen::OneByOne) {
            ++kept.loose;
        } else if (item->tool != Tool::Loose && !item->isPurgeable) {
            ++kept.byRoot[item->root->folder];
        } else if (isComputeCachePart(*item) && partlyChosen.contains(computeCacheOf(*item))) {
            ++kept.computeCacheParts;
        } else {
            plan.items.push_back(item);
            plan.amounts.add(item->tool, item->bytes);
            plan.needsWorkersStopped |= item->tool == Tool::Driver;
            hasInductor |= item->tool == Tool::Inductor;
        }
    }
    plan.kept = kept.describe();
    if (plan.needsWorkersStopped)
        plan.warnings.emplace_back(
            "Every CUDA program shares the driver's ComputeCache. Close the others before it is purged.");
    if (hasInductor)
        plan.warnings.emplace_back(
            "Purge Inductor's kernels only while no PyTorch job runs. Its graph cache may restore them.");
    return plan;
}

PurgeOutcome purge(const PurgePlan& plan, const std::function<void(std::size_t done)>& onProgress,
                   const std::stop_token& stop) {
    PurgeOutcome outcome;
    std::map<const CacheRoot*, foreign::Remover> removers;
    std::size_t done = 0;
    const auto attempt = [&](const CacheItem& item, std::size_t count, const auto& remove) {
        if (stop.stop_requested())
            return;
        try {
            remove(removers.try_emplace(item.root.get(), *item.root, outcome).first->second);
        } catch (const Error& failure) {
            outcome.failures.emplace_back(failure.what());
        }
        done += count;
        if (onProgress)
            onProgress(done);
    };
    // A ComputeCache goes first, while the workers that were stopped for it are still down.
    std::map<std::string, ItemSelection> computeCaches;
    for (const CacheItem* item : plan.items) {
        if (item->tool == Tool::Driver)
            computeCaches[computeCacheOf(*item)].push_back(item);
    }
    for (const auto& cache : computeCaches) {
        const ItemSelection& items = cache.second;
        attempt(*items.front(), items.size(), [&](foreign::Remover& remover) { remover.removeWhole(items); });
    }
    for (const CacheItem* item : plan.items) {
        if (item->tool == Tool::Driver)
            continue;
        attempt(*item, 1, [&](foreign::Remover& remover) {
            if (const auto entry = item->tool == Tool::Loose ? entryAround(item->path()) : std::nullopt) {
                throw badInput("{} stays: it is part of an entry of {}. Purge {} whole.", item->path().string(),
                               titleOf(entry->tool), entry->path().string());
            }
            remover.remove(*item);
        });
    }
    for (const auto& remover : removers)
        remover.second.finish();
    return outcome;
}

} // namespace kp

#pragma once

#include "core/cache/query.h"

#include <functional>
#include <stop_token>

namespace kp {

/// The least recently used of `items`, so that the others take at most `bytes`. It skips those that a purge
/// would keep.
ItemSelection selectDownTo(const ItemSelection& items, std::uint64_t bytes);

enum class Chosen {
    InBulk,   ///< By a filter, an age, a size, or all.
    OneByOne, ///< By id or path, or as selected rows. Only so can a loose binary go.
};

/// What a purge would do. It is shown before anything is removed.
struct PurgePlan {
    ItemSelection items;
    std::shared_ptr<const void> owner; ///< Of the items, where the caller does not keep them.
    ToolAmounts amounts;
    /// A sentence for each kind of chosen item that stays, with the reason: pinned, loose, not under its own root, or
    /// only part of a ComputeCache, which goes whole or not at all.
    std::vector<std::string> kept;
    std::vector<std::string> warnings;
    bool needsWorkersStopped = false; ///< It holds a ComputeCache.
};

/// `all` is the whole list that `chosen` points into. It touches no disk.
PurgePlan planPurge(const ItemSelection& all, const ItemSelection& chosen, Chosen how);

struct PurgeOutcome {
    std::size_t removed = 0;
    std::uint64_t bytes = 0;
    std::vector<std::string> failures; ///< What could not be removed, and why.
};

/// Removes each item whole, after recognising it again. A stop ends it between two items, and is no error.
PurgeOutcome purge(const PurgePlan& plan, const std::function<void(std::size_t done)>& onProgress = {},
                   const std::stop_token& stop = {});

} // namespace kp

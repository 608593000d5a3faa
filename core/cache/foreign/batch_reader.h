#pragma once

#include "core/cache/foreign/change_watch.h"
#include "core/cache/foreign/reader.h"

#include <functional>
#include <set>
#include <stop_token>

namespace kp::foreign {

/// What a walk has settled about the cache that a name lies in.
struct CacheFacts {
    const Reader* reader = nullptr;
    bool isProven = false; ///< Its folder is known to hold that tool's entries.
    bool isPurgeable = false;
    std::span<const std::string> pins;
};

/// Children of one folder, whose names are those of entries or of subfolders.
struct EntryBatch {
    struct Offer {
        CacheFacts cache;
        FolderChild child;
        Role role = Role::Entry;
    };

    std::shared_ptr<const EntryFolder> subfolder;
    std::vector<std::string> subpath;
    std::vector<Offer> offers;
};

/// A look at something that has the name and the files of an entry.
struct Finding {
    std::string relativePath;
    std::uint64_t stamp = 0; ///< Differs once its files or the facts of its cache do.
    bool isAsBefore = false; ///< It was therefore not read, and the members below are unset.
    std::optional<CacheItem> item;
    SourceWatch::Mask sourceMask = 0;
};

struct Findings {
    std::vector<Finding> candidates;
    std::vector<FolderChild> unrelated; ///< Children of a cache's top that proved to be no entries.
    std::vector<std::string> coveredRoots;
    std::vector<std::pair<ChangeWatch::Watched, ChangeWatch::Urgency>> watched;
    std::vector<std::string> notices;
};

/// What an earlier scan made of a candidate.
enum class Verdict { NoEntry, Listed, Damaged };

/// Reads batches under one root. Any number of threads may use it at once.
struct BatchReader {
    /// A stop leaves out the rest of the batch.
    Findings read(const EntryBatch& batch, ReadContext& context) const;

    std::size_t rootLength = 0;
    std::set<std::string> otherRoots; ///< Their real paths.
    /// Gives nothing for a candidate that must be read. Unset where no later scan follows, and nothing is watched.
    std::function<std::optional<Verdict>(const std::string& relativePath, std::uint64_t stamp)> recall;
    std::stop_token stop;
};

} // namespace kp::foreign

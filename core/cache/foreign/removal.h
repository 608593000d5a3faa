#pragma once

#include "core/cache/foreign/located_entry.h"
#include "core/cache/purge.h"

#include <map>

namespace kp::foreign {

/// Removes items of one root. It trusts no more of an item than its tool and its path.
class Remover {
public:
    /// Throws Error where the root cannot be opened.
    Remover(const CacheRoot& root, PurgeOutcome& outcome);

    /// Both throw Error, saying what stays and why.
    void remove(const CacheItem& item);
    /// `items` must be all that one ComputeCache holds.
    void removeWhole(ItemSelection items);

    /// Ends a purge: sweeps our own cache, if any of its entries went.
    void finish() const;

private:
    /// Reached once for each cache, while it still holds the entries that prove it.
    struct Verdict {
        bool isCache = false;
        std::vector<std::string> pins;
    };

    const Verdict& judge(const LocatedEntry& located);
    bool mayRemove(const LocatedEntry& located, const CacheItem& item);
    void removeIndex(const LocatedEntry& located, const ItemSelection& planned);
    void removeFiles(const EntryFiles& entry);
    void removeFolder(const EntryFiles& entry);
    void removeAfterRenaming(const EntryFiles& entry);

    std::optional<Folder> m_root;
    ToolSet m_named;
    PurgeOutcome& m_outcome;
    ReadContext m_context;
    std::map<std::pair<Tool, std::string>, Verdict> m_verdicts;
    bool m_hasRemovedOwn = false;
};

} // namespace kp::foreign

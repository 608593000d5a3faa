#pragma once

#include "core/cache/foreign/owner_check.h"

#include <deque>

namespace kp::foreign {

/// An item, found again under its root without following a link, and recognised again by its names.
class LocatedEntry {
public:
    /// Throws Error where a folder cannot be read, or the path has a part such as "..".
    LocatedEntry(const Folder& root, const CacheItem& item);

    /// Null where it has gone, or is something else now.
    const EntryFiles* entry() const { return m_entry ? &*m_entry : nullptr; }
    const Reader& reader() const { return m_reader; }

    // The rest needs an entry.
    const Folder& cache() const { return *m_path[m_cacheDepth]; }
    /// The number of folders between the root and the cache; 0 where they are the same.
    std::size_t cacheDepth() const { return m_cacheDepth; }
    /// From the entry's subfolder upwards, and the one at the cache's top only where the cache goes whole.
    void removeEmptySubfolders() const;

private:
    bool fitsLayoutFrom(std::size_t depth) const;

    const Reader& m_reader;
    std::vector<std::string> m_names; ///< Of the folders from the root to the entry.
    FolderChild m_child;
    std::deque<Folder> m_opened;
    std::vector<const Folder*> m_path; ///< The root, then each of those folders.
    std::size_t m_cacheDepth = 0;
    std::optional<EntryFolder> m_parent;
    std::optional<EntryFiles> m_entry;
};

} // namespace kp::foreign

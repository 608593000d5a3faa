#pragma once

#include "core/cache/item.h"

#include <functional>
#include <stop_token>

/// Finding and listing the caches of every tool, ours too. All of it blocks on the disk, and follows no link below a
/// root.
namespace kp {

/// Ours, and each other tool's that exists at its default place or where its variable points.
std::vector<CacheRoot> findCacheRoots(const fs::path& ownRoot);

/// What a scan found since it last reported.
struct ScanChanges {
    std::vector<CacheItem> items;     ///< New ones, and changed ones, which replace those of the same path().
    std::vector<fs::path> gone;       ///< The path() of each that is no longer there.
    std::vector<std::string> notices; ///< Folders that could not be read, and limits that were reached.
};

/// Lists roots, and later only what has changed in them. One thread uses it at a time, and a scan reads
/// on several.
class CacheScanner {
public:
    enum class Scans {
        One, ///< Quicker, since it keeps nothing by which to tell later what has changed.
        Many,
    };

    /// An item under two of the roots is listed once.
    explicit CacheScanner(std::vector<CacheRoot> roots, Scans scans = Scans::Many);
    ~CacheScanner();

    /// Calls `report` on this thread, soon with the first items and then in batches. Throws Error for a stop, after
    /// which the next scan carries on.
    void scan(const std::function<void(ScanChanges)>& report, const std::stop_token& stop = {});

    /// Cheap enough to ask every second. False means that a scan would find no item added or removed. Where
    /// there are many thousands of folders, the deepest are looked at in turn, so a change there shows some calls
    /// later.
    bool mayHaveChanged();

private:
    struct State;
    std::unique_ptr<State> m_state;
};

/// One whole scan. The most recently used comes first.
std::vector<CacheItem> listItems(std::vector<CacheRoot> roots, std::vector<std::string>* notices = nullptr);

/// Of a damaged item, what can still be read. Throws Error for one that is gone. It runs nothing that the item holds.
ItemContents readContents(const CacheItem& item);

} // namespace kp

#pragma once

#include "core/cache/snapshot.h"
#include "core/cache/usage.h"
#include "ui/kit/task_queue.h"

#include <QTimer>

namespace kp::ui {

class SettingsStore;

/// All that a look at the disk tells, but for the items.
struct CacheStatus {
    std::vector<CacheRoot> roots; ///< Those that the user added, then those that were found.
    std::vector<std::string> notices;
    CacheUsage usage;
    CacheBudget budget;
};

/// Keeps a snapshot of every cache up to date, on a thread of its own. It reads nothing until it is told to watch.
class CacheLibrary : public QObject {
    Q_OBJECT

public:
    CacheLibrary(fs::path ownRoot, SettingsStore& settings);
    ~CacheLibrary() override;

    const fs::path& ownRoot() const { return m_ownRoot; }
    const std::shared_ptr<const CacheSnapshot>& snapshot() const { return m_snapshot; }
    const CacheStatus& status() const { return m_status; }
    /// Whether the snapshot may still lack items that were there all along.
    bool isReadingAll() const { return m_isReadingAll; }

    /// While it watches, it looks for changes every second.
    void setWatching(bool isWatching);
    /// Reads what has changed.
    void refresh();
    /// Reads everything again, which also finds the entries that have gone stale.
    void readAll();
    /// Does `change` to the disk between two scans, and reads what has changed.
    void alter(std::function<void(const std::stop_token& closing)> change);

Q_SIGNALS:
    void snapshotChanged();
    void statusChanged();
    void failed(const QString& message);

private:
    enum class Depth { IfChanged, Changes, All };
    class Reader;

    void read(Depth depth);
    void adopt(std::shared_ptr<const CacheSnapshot> snapshot);

    fs::path m_ownRoot;
    std::vector<CacheRoot> m_addedRoots;
    std::shared_ptr<const CacheSnapshot> m_snapshot = std::make_shared<CacheSnapshot>();
    CacheStatus m_status;
    int m_reads = 0;
    bool m_isReadingAll = false;
    bool m_hasRead = false;
    QTimer m_poll;
    std::unique_ptr<Reader> m_reader;
    TaskQueue m_queue;
    LatestRequest m_reading;
    LatestRequest m_altering;
};

} // namespace kp::ui

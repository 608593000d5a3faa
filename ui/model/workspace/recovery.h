#pragma once

#include "ui/kit/task_queue.h"
#include "ui/model/workspace/snapshot.h"

#include <QLockFile>
#include <QTimer>

namespace kp::ui {

class Workspace;

/// Keeps a copy of whatever is unsaved, and finds the copies that crashed windows left behind.
/// Each window has a file of its own and holds a lock beside it, so one that is still running is left alone.
class Recovery : public QObject {
    Q_OBJECT

public:
    Recovery(Workspace& workspace, fs::path folder);

    /// Seeks the newest work of a window that is gone. Where there is some, found() follows.
    void seekLostWork();
    /// Deletes the work that was found; where the workspace has taken it over, only once it is safe again.
    void dropLostWork();
    /// For a window that closes with the user's agreement: nothing is left to recover.
    void finish();

Q_SIGNALS:
    void found(const kp::ui::Snapshot& work);
    void failed(const QString& message);

private:
    /// A snapshot's file, and the lock that says whose it is.
    struct Claim {
        explicit Claim(fs::path snapshotFile);

        fs::path file;
        QLockFile lock;
    };
    struct LostWork {
        std::shared_ptr<Claim> claim;
        Snapshot snapshot;
    };

    static std::optional<LostWork> claimNewest(const fs::path& folder, const fs::path& ownFile);
    void store(const std::shared_ptr<Claim>& superseded = {});

    Workspace& m_workspace;
    fs::path m_folder;
    std::shared_ptr<Claim> m_own;
    std::shared_ptr<Claim> m_lost;
    QTimer m_delay;
    bool m_hasFailed = false;
    std::optional<TaskQueue> m_queue;
};

} // namespace kp::ui

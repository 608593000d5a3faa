#pragma once

#include <QFileSystemWatcher>
#include <QTimer>

namespace kp::ui {

class Workspace;

/// Has the workspace look at its files whenever another program may have touched them.
class DiskWatch : public QObject {
public:
    explicit DiskWatch(Workspace& workspace);

private:
    void watchOpenFiles();

    Workspace& m_workspace;
    QFileSystemWatcher m_watcher;
    QTimer m_settling;
};

} // namespace kp::ui

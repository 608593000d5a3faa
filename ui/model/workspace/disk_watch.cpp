#include "ui/model/workspace/disk_watch.h"

#include "ui/kit/qt_text.h"
#include "ui/model/workspace/workspace.h"

#include <QFileInfo>
#include <QGuiApplication>

namespace kp::ui {

DiskWatch::DiskWatch(Workspace& workspace) : m_workspace(workspace) {
    // A save is often several steps, and the file is whole only after the last.
    m_settling.setInterval(std::chrono::milliseconds(120));
    m_settling.setSingleShot(true);
    const auto lookSoon = [this] {
        if (!m_settling.isActive())
            m_settling.start();
    };
    connect(&m_watcher, &QFileSystemWatcher::fileChanged, this, lookSoon);
    connect(&m_watcher, &QFileSystemWatcher::directoryChanged, this, lookSoon);
    // Network file systems send no notices.
    connect(qGuiApp, &QGuiApplication::applicationStateChanged, this, lookSoon);
    connect(&m_settling, &QTimer::timeout, this, [this] {
        watchOpenFiles();
        m_workspace.checkDisk();
    });
    connect(&workspace, &Workspace::documentAdded, this, &DiskWatch::watchOpenFiles);
    connect(&workspace, &Workspace::stateChanged, this, &DiskWatch::watchOpenFiles);
}

/// A watch ends when its file is replaced or deleted, so the folders are watched as well.
void DiskWatch::watchOpenFiles() {
    QSet<QString> wanted;
    const auto want = [&](const fs::path& file) { wanted << pathText(file) << pathText(file.parent_path()); };
    for (const auto& document : m_workspace.documents())
        want(document->path());
    if (m_workspace.hasProjectFile())
        want(m_workspace.mainFile());

    for (const QString& watched : m_watcher.files() + m_watcher.directories()) {
        if (!wanted.remove(watched))
            m_watcher.removePath(watched);
    }
    for (const QString& path : std::as_const(wanted)) {
        if (QFileInfo::exists(path))
            m_watcher.addPath(path);
    }
}

} // namespace kp::ui

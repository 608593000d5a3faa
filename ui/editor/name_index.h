#pragma once

#include "core/source/language/lookup.h"
#include "ui/kit/task_queue.h"

#include <QTimer>

namespace kp::ui {

class Document;
class Workspace;

/// The names in the open files and in the user's headers that they include. It reads them on a thread of its own,
/// after each pause in typing.
class NameIndex : public QObject {
    Q_OBJECT

public:
    NameIndex(Workspace& workspace, QObject* parent);

    void setToolkitFolders(std::vector<fs::path> folders);
    IncludePath includePath() const;

    /// The document's own first, where it has been read, and then the user's other files.
    language::KnownFiles filesFor(const Document& document) const;
    /// Null until it has been read.
    std::shared_ptr<const language::FileNames> namesOf(const Document& document) const;
    /// Reads a bounded stretch of the text before `position`, so its time does not grow with the file.
    language::Lookup lookupAt(const Document& document, long position) const;

    /// Calls `act` once the latest edit has been read, which may be now. It replaces one that is still waiting.
    void whenCurrent(std::function<void()> act);
    /// Looks for the header off this thread. `done` gets nothing where there is none.
    void find(const HeaderName& include, const fs::path& includer, std::function<void(std::optional<fs::path>)> done);

Q_SIGNALS:
    void changed();

private:
    struct Entry {
        std::size_t textHash = 0;
        bool isInToolkit = false;
        std::shared_ptr<const language::FileNames> names;
    };
    class Scan;

    void outdate();
    void read();

    Workspace& m_workspace;
    std::vector<fs::path> m_toolkitFolders;
    std::vector<Entry> m_entries;
    bool m_isCurrent = true;
    std::function<void()> m_waiting;
    QTimer m_pause;
    TaskQueue m_queue;
    LatestRequest m_reading; ///< After the queue, so that they stop the work that it would wait for.
    LatestRequest m_finding;
};

} // namespace kp::ui

#pragma once

#include "core/analysis/inspect/inspection.h"
#include "ui/model/workspace/tracked_file.h"

#include <QObject>

namespace kp::ui {

class Banner;
class Document;
struct Example;
struct Snapshot;
class Workspace;
enum class Tone;

/// Opening, saving and closing, with the questions that these put to the user. Failures go to the banner.
/// Each returns false when it failed or the user called it off.
class FileCommands : public QObject {
    Q_OBJECT

public:
    FileCommands(Workspace& workspace, Banner& messages, QWidget* window);

    bool newKernel();
    bool chooseAndOpen();
    /// A binary is only passed on, by binaryOpened(), and leaves the workspace alone.
    bool open(const fs::path& file);
    /// Takes a source, a project or a binary to the Playground.
    bool openInPlayground(const fs::path& file);
    /// One of our own entries, with its settings.
    bool openEntry(const Inspection& entry);
    /// The project of one of the open program's launches, with `message` and a way back.
    bool openLaunch(const fs::path& project, Tone tone, const QString& message);
    bool openExample(const Example& example);
    bool resetExample();
    bool restore(const Snapshot& work);

    /// Saves every text and, where there is a project file, the settings.
    bool save();
    bool saveAs(Document& document);
    bool saveProjectAs();
    bool closeHeader(Document& header);

    /// Settles what is unsaved, before the workspace is replaced or the window closed.
    bool mayDiscardWorkspace();

Q_SIGNALS:
    /// The user has asked for a save, and the texts are now on disk.
    void saved();
    /// Comes before the question about unsaved work, which saving it now forestalls.
    void aboutToDiscard();
    void binaryOpened(const std::filesystem::path& file);

private:
    void offerProjectBeside();
    bool saveTexts();
    bool saveText(Document& document);
    bool mayOverwrite(const fs::path& file, DiskState conflict);
    bool settleEncoding(Document& document);
    fs::path currentFolder() const;
    bool attempt(const std::function<void()>& action);

    Workspace& m_workspace;
    Banner& m_messages;
    QWidget* m_window;
};

} // namespace kp::ui

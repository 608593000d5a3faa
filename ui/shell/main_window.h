#pragma once

#include "ui/kit/actions.h"
#include "ui/learn/lesson_commands.h"
#include "ui/learn/tutor.h"
#include "ui/model/file_commands.h"
#include "ui/model/program/live_program.h"
#include "ui/model/program/program_session.h"
#include "ui/model/session/debug_session.h"
#include "ui/model/session/live_mode.h"
#include "ui/model/session/machine.h"
#include "ui/model/session/run_predictor.h"
#include "ui/model/session/session.h"
#include "ui/model/workspace/disk_watch.h"
#include "ui/model/workspace/recovery.h"
#include "ui/model/workspace/workspace.h"
#include "ui/playground/run_commands.h"
#include "ui/shell/mode_rail.h"
#include "ui/shell/remote_links.h"

#include <QMainWindow>

class QBoxLayout;
class QStackedWidget;

namespace kp::ui {

class CachePage;
class CoursePage;
class ManualWindow;
class InspectorView;
class PlaygroundPage;
class SettingsStore;
class StartPage;
class StatusBar;

/// Owns the models and wires the pages to them. Apply a theme before making one.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    MainWindow(Environment environment, SettingsStore& settings, const fs::path& recoveryFolder);
    ~MainWindow() override;

    /// Asks about unsaved work first, and reports a failure in the window.
    bool open(const fs::path& file) { return m_files.open(file); }
    void setMode(Mode mode);

    Workspace& workspace() { return m_workspace; }
    Session& session() { return m_session; }
    LiveMode& live() { return m_live; }
    ProgramSession& program() { return m_program; }
    LiveProgram& liveProgram() { return m_liveProgram; }

    DebugSession& debugging() { return m_debugging; }
    Machine& machine() { return m_machine; }
    Tutor& tutor() { return m_tutor; }
    /// Whether it was closed so as to be started again.
    bool wantsRestart() const { return m_wantsRestart; }

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void layOut();
    /// Makes the Cache, Learn and Binary pages when they are first asked for.
    QWidget* pageFor(Mode mode);
    void connectInspector(InspectorView* inspector);
    void showBinary(const fs::path& file);
    void connectFileActions();
    void connectViewActions();
    void connectHelp();
    void connectSession();
    void openLaunch(const fs::path& project, const ProgramLaunch& launch, bool isSame);
    void connectRecovery();
    void listRecentFiles();
    void showTitle();
    void showEditorState();
    void restoreLayout();
    void rememberLayout();

    SettingsStore& m_settings;
    Machine m_machine;
    Workspace m_workspace;
    Session m_session;
    RunPredictor m_predictor;
    LiveMode m_live;
    ProgramSession m_program;
    LiveProgram m_liveProgram;

    DebugSession m_debugging;
    Tutor m_tutor;
    DiskWatch m_diskWatch;
    Recovery m_recovery;
    Actions m_actions;
    Banner* m_messages;
    Banner* m_lostWork;
    Banner* m_linkState;
    QWidget* m_banners =
        nullptr; ///< Holds those three, and moves under the Playground's toolbar so that Run stays put.
    QBoxLayout* m_pageColumn = nullptr;
    FileCommands m_files;
    QStackedWidget* m_pages;
    StartPage* m_start;
    PlaygroundPage* m_playground;
    CachePage* m_cache = nullptr;
    CoursePage* m_course = nullptr;
    ManualWindow* m_manual = nullptr;
    InspectorView* m_binary = nullptr;
    fs::path m_binaryFile;
    StatusBar* m_status;
    RunCommands m_runCommands; ///< After the pages, which must hear of an action or an opened file first.
    LessonCommands m_lessonCommands;
    RemoteLinks m_remotes;
    bool m_wantsRestart = false;
};

} // namespace kp::ui

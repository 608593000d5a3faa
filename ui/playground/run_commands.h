#pragma once

#include <QObject>

namespace kp::ui {

struct Actions;
class DebugSession;

class LiveMode;
class LiveProgram;
class ProgramSession;
class Session;
class SettingsStore;
class Workspace;
enum class Purpose;

/// Carries out the Run menu, for the program or for a kernel, and compiles a file when it is opened.
class RunCommands : public QObject {
public:
    RunCommands(const Actions& actions, Workspace& workspace, Session& session, LiveMode& live, ProgramSession& program,
                LiveProgram& liveProgram, DebugSession& debugging, SettingsStore& settings);

    void compile();
    void stop();

private:
    void run(Purpose purpose);
    void connectLiveChoices(SettingsStore& settings);
    void showLiveChoice();
    void followSubject();
    void offerStop();

    const Actions& m_actions;
    Workspace& m_workspace;
    Session& m_session;
    LiveMode& m_live;
    ProgramSession& m_program;
    LiveProgram& m_liveProgram;

    DebugSession& m_debugging;
};

} // namespace kp::ui

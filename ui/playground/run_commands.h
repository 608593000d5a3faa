#pragma once

#include <QObject>

namespace kp::ui {

struct Actions;
class LiveMode;
class Session;
class SettingsStore;
class Workspace;

/// Carries out the Run menu, and compiles a file when it is opened.
class RunCommands : public QObject {
public:
    RunCommands(const Actions& actions, const Workspace& workspace, Session& session, LiveMode& live,
                SettingsStore& settings);

private:
    void connectLiveChoices(SettingsStore& settings);
    void offerStop();

    const Actions& m_actions;
    Session& m_session;
    LiveMode& m_live;
};

} // namespace kp::ui

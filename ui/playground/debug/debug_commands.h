#pragma once

#include <QObject>
#include <filesystem>
#include <map>

namespace kp::ui {

struct Actions;
class DebugSession;
class Document;
class EditorPane;
class Workspace;

/// Carries out the Debug menu, and keeps the editors in step with the debugger.
class DebugCommands : public QObject {
public:
    DebugCommands(const Actions& actions, Workspace& workspace, DebugSession& debugging, EditorPane& editor);

private:
    struct ClosedFile {
        std::string text;
        std::map<int, QString> breakpoints;
    };

    void connectSteps();
    void askCondition(const Document& document, int line);
    void offerSteps();
    void showPlace();

    const Actions& m_actions;
    Workspace& m_workspace;
    DebugSession& m_debugging;
    EditorPane& m_editor;

    std::map<std::filesystem::path, ClosedFile> m_closed;
};

} // namespace kp::ui

#pragma once

#include "ui/kit/widgets/surface.h"

namespace kp::ui {

class Label;
class LiveMode;
class Machine;
class ProgramSession;
class Session;
class Workspace;

/// What is going on, how the last build was come by, and what it is.
class StatusBar : public Surface {
    Q_OBJECT

public:
    StatusBar(const Workspace& workspace, const Session& session, const LiveMode& live, const ProgramSession& program,
              const Machine& machine);

    /// The cursor's place and the file's encoding.
    void showEditorState(const QString& text);

private:
    void showActivity();
    void showProgramActivity();
    void showCacheUse();
    void showFacts();
    void say(const QString& text, Tone tone);

    const Workspace& m_workspace;
    const Session& m_session;
    const LiveMode& m_live;
    const ProgramSession& m_program;
    Label* m_activity;
    Label* m_cacheUse;
    Label* m_reason;
    Label* m_editorState;
    Label* m_target;
    Label* m_registers;
    Label* m_moduleLoad;
    Label* m_compiler;
    QString m_usualCompiler;
};

} // namespace kp::ui

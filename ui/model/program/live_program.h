#pragma once

#include "core/project/project.h"
#include "ui/model/workspace/settings.h"

#include <QTimer>

namespace kp::ui {

class LiveMode;
class Machine;
class ProgramSession;
class Workspace;

/// Live mode for a whole program: builds it when it is opened and after each edit. It runs it too, but only while the
/// user has turned that on for this file, whatever is chosen for kernels.
class LiveProgram : public QObject {
    Q_OBJECT

public:
    LiveProgram(const Workspace& workspace, const Machine& machine, const LiveMode& kernels, ProgramSession& program);

    /// What follows an edit of the program.
    LiveChoice choice() const;
    /// Lasts until another file is opened.
    void setRuns(bool runs);
    /// Drops what was due. The next edit starts again.
    void stop();
    bool isSettled() const { return !m_isDue; }

private:
    void buildIfIdle();
    void noteEdit();
    void proceed();

    const Workspace& m_workspace;
    const LiveMode& m_kernels;
    ProgramSession& m_program;
    bool m_hasNvcc;
    bool m_runs = false;
    bool m_isDue = false;
    Project m_project; ///< As it was at the last change.
    QTimer m_pause;
};

} // namespace kp::ui

#pragma once

#include "ui/kit/task_queue.h"

#include <QTimer>

namespace kp::ui {

class Machine;
class Session;
class Workspace;

/// Gives each of the session's simulated runs a predicted time. It works beside the session, so that the run's results
/// need not wait, and starts again for another GPU or for other settings of the prediction.
class RunPredictor : public QObject {
    Q_OBJECT

public:
    RunPredictor(const Workspace& workspace, Session& session, Machine& machine);

private:
    void followProject();
    void predict();
    void giveUp(const Error& cause);

    const Workspace& m_workspace;
    Session& m_session;
    Machine& m_machine;
    std::vector<std::string> m_settings; ///< Those that the last prediction took from the project.
    QTimer m_typingPause;
    TaskQueue m_queue;
    LatestRequest m_request; ///< After the queue, so that the work is stopped before the queue waits for it.
};

} // namespace kp::ui

#pragma once

#include "core/tune/tuner.h"
#include "ui/kit/task_queue.h"
#include <QTimer>

namespace kp::ui {

class Machine;
class Session;
class Workspace;

/// Carries out the project's sweep on the device's thread, and holds its latest results.
class TuneRunner : public QObject {
    Q_OBJECT

public:
    TuneRunner(const Workspace& workspace, Session& session, Machine& machine);

    void start(bool resumes, std::vector<DeviceInfo> otherDevices);
    /// Also for the moment that a stopped sweep takes to end.
    bool isRunning() const { return m_progress != nullptr; }
    /// Null before the first candidate.
    const std::shared_ptr<const TuneResult>& result() const { return m_result; }
    const QString& problem() const { return m_problem; }

Q_SIGNALS:
    void changed();

private:
    struct Progress;

    void poll();
    void finish(const std::stop_token& stop);

    const Workspace& m_workspace;
    Session& m_session;
    Machine& m_machine;
    std::shared_ptr<Progress> m_progress;
    std::shared_ptr<const TuneResult> m_result;
    QString m_problem;
    QTimer m_tick;
    LatestRequest m_answer;
};

} // namespace kp::ui

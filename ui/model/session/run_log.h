#pragma once

#include "core/project/history.h"
#include "core/worker/environment.h"
#include "ui/kit/task_queue.h"

namespace kp::ui {

class Session;
class Workspace;

/// The history's runs of the open source. The disk is used on a thread of its own.
class RunLog : public QObject {
    Q_OBJECT

public:
    RunLog(const Workspace& workspace, const Session& session, Environment environment);

    /// The latest first.
    const std::vector<RunRecord>& records() const { return m_records; }

    /// Other programs add runs too.
    void reload();
    void setPinned(std::int64_t id, bool isPinned);
    void clear();

    /// Calls `done` with what `work` makes of the history.
    template <typename Task, typename Done>
    void ask(Task work, Done done) {
        const auto task = [file = m_environment.historyFile, work = std::move(work)] {
            History history(file);
            return work(history);
        };
        m_queue.post({}, task, std::move(done), [this](const Error& failure) { Q_EMIT failed(failure.what()); });
    }

Q_SIGNALS:
    void changed();
    void failed(const QString& message);

private:
    void change(const std::function<void(History&)>& edit);

    const Workspace& m_workspace;
    Environment m_environment;
    fs::path m_source;
    std::vector<RunRecord> m_records;
    TaskQueue m_queue;
};

} // namespace kp::ui

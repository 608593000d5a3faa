#include "ui/model/session/run_log.h"

#include "ui/model/session/session.h"
#include "ui/model/workspace/workspace.h"

namespace kp::ui {

RunLog::RunLog(const Workspace& workspace, const Session& session, Environment environment)
    : m_workspace(workspace), m_environment(std::move(environment)) {
    connect(&workspace, &Workspace::projectChanged, this, [this] {
        if (std::exchange(m_source, m_workspace.project().sourcePath) == m_source)
            return;
        m_records.clear();
        Q_EMIT changed();
        reload();
    });
    connect(&session, &Session::predictionChanged, this, [this, &session] {
        if (const std::optional<ShownRun>& run = session.lastRun(); run && run->predicted)
            reload();
    });
    connect(&session, &Session::runEnded, this, [this](const Run& run) {
        if (run.historyProblem)
            Q_EMIT failed(run.historyProblem->what());
        else
            reload();
    });
}

void RunLog::reload() {
    change([](History& /*history*/) {});
}

void RunLog::setPinned(std::int64_t id, bool isPinned) {
    change([=](History& history) { history.setPinned(id, isPinned); });
}

void RunLog::clear() {
    change([source = m_source](History& history) { history.clear(source); });
}

void RunLog::change(const std::function<void(History&)>& edit) {
    if (m_source.empty())
        return;
    ask(
        [edit, source = m_source](History& history) {
            edit(history);
            return history.list(source);
        },
        [this, source = m_source](std::vector<RunRecord> records) {
            if (source != m_source)
                return;
            m_records = std::move(records);
            Q_EMIT changed();
        });
}

} // namespace kp::ui

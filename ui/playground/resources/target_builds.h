#pragma once

#include "core/analysis/occupancy/target_table.h"
#include "ui/kit/task_queue.h"

#include <QTimer>

namespace kp::ui {

class Machine;
class Session;
class Workspace;

/// The session's build again, for other targets. It has a thread and workers of its own, at a low priority, and gives
/// way as soon as the user types or asks for something, so the session never waits for it.
class TargetBuilds : public QObject {
    Q_OBJECT

public:
    TargetBuilds(const Workspace& workspace, const Session& session, const Machine& machine, QObject* parent);

    /// They are built in this order. An empty list stops the work.
    void want(std::vector<Target> targets);

    /// That of the session's build, as machine code.
    Target ownTarget() const;
    /// False while row() has nothing for the target, or only what an earlier text gave.
    bool isCurrent(const Target& target) const;
    std::optional<ResourceRow> row(const Target& target, std::string_view kernel,
                                   const std::optional<BlockShape>& shape) const;
    /// The same of the build before that one, where there was one with this kernel.
    std::optional<ResourceRow> formerRow(const Target& target, std::string_view kernel,
                                         const std::optional<BlockShape>& shape) const;

Q_SIGNALS:
    void arrived();

private:
    struct Entry {
        std::string sessionBuild; ///< The id of the build that it goes with.
        TargetBuild built;
        std::shared_ptr<const Build> former;
    };

    bool isSessionsOwn(const Target& target) const;
    std::optional<ResourceRow> rowFromDriver(const Target& target, std::string_view kernel,
                                             const std::optional<BlockShape>& shape) const;
    void giveWay();
    void cancel();
    void buildNext();
    void keep(const std::string& sessionBuild, TargetBuild built);

    const Session& m_session;
    Environment m_environment;
    std::vector<Target> m_wanted;
    std::map<std::string, Entry> m_entries; ///< By the target's name.
    std::optional<Target> m_inHand;
    QTimer m_pause;
    std::unique_ptr<BuildFlow> m_flow; ///< Used and replaced only on the queue's thread.
    // Last, so that the work is stopped, and then its thread ended, before what it uses goes.
    TaskQueue m_queue;
    LatestRequest m_request;
};

/// "sm_90 · H100".
QString targetTitle(const Target& target);

} // namespace kp::ui

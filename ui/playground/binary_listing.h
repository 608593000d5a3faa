#pragma once

#include "core/analysis/inspect/inspection.h"
#include "ui/kit/task_queue.h"

namespace kp::ui {

class Session;
class Workspace;

/// What disassemble() needs of a build.
std::shared_ptr<const BinaryImage> machineCodeOf(const Build& build);

/// While a binary is open, fills its editor with the PTX, or where there is none with the SASS, and scrolls it to
/// the kernel that is chosen.
class BinaryListing : public QObject {
    Q_OBJECT

public:
    BinaryListing(Workspace& workspace, const Session& session, Environment environment, QObject* parent);

private:
    void refresh();
    void list(const std::string& text, const QString& language);
    void scrollToKernel();

    Workspace& m_workspace;
    const Session& m_session;
    Environment m_environment;
    std::string m_listedBuild;
    std::string m_kernelInView;
    TaskQueue m_queue;
    LatestRequest m_request;
};

} // namespace kp::ui

#pragma once

#include "core/device/timing.h"
#include "core/setup/planner.h"
#include "ui/kit/source_lines.h"
#include "ui/kit/task_queue.h"
#include "ui/playground/results/timing_view.h"

namespace kp::ui {

class Machine;
class Session;
struct ShownRun;
class Workspace;

/// The session's timing, with rates from the project's formulas. `prediction` takes its place after a simulation.
class TimingPanel : public TimingView {
    Q_OBJECT

public:
    TimingPanel(Workspace& workspace, Session& session, Machine& machine, QWidget* prediction);

Q_SIGNALS:
    void placeChosen(const kp::ui::SourcePlace& place);

private:
    void showState();
    void showFormulas();
    void showRoofline();

    Workspace& m_workspace;
    Session& m_session;
    Machine& m_machine;
    QWidget* m_prediction;
    Work m_work;
    std::map<std::string, Ceilings> m_ceilings; ///< By device.
    LatestRequest m_measuring;
};

} // namespace kp::ui

#pragma once

#include "ui/kit/source_lines.h"
#include "ui/kit/task_queue.h"

#include <QWidget>

namespace kp::ui {

class BarList;
class Label;
class LineShareTable;
class Link;
class Machine;
class Session;
struct ShownRun;

/// What a GPU's counters say of the session's run, or else why they cannot be read and what the model says.
class CountersPanel : public QWidget {
    Q_OBJECT

public:
    CountersPanel(Session& session, Machine& machine);

Q_SIGNALS:
    void placeChosen(const kp::ui::SourcePlace& place);

private:
    void showRun();
    void showShares(const ShownRun& run);
    void openInNsight();
    void warn(const QString& problem);

    Session& m_session;
    Machine& m_machine;
    Label* m_explanation;
    Label* m_problem;
    Link* m_nsight;
    BarList* m_units;
    Label* m_rates;
    LineShareTable* m_lines;
    LatestRequest m_request;
};

} // namespace kp::ui

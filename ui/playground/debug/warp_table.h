#pragma once

#include <QTableView>

namespace kp::ui {

class DebugSession;
class TextTable;

/// A row for each variable and a column for each lane. A click on a lane goes to its thread.
class WarpTable : public QTableView {
public:
    explicit WarpTable(DebugSession& debugging);

private:
    void showView();

    DebugSession& m_debugging;
    TextTable* m_model;
    int m_laneWidth = 0; ///< It only grows while debugging goes on, so that the columns hold still.
};

/// The two threads of a race, side by side. A click on one goes to it.
class RaceTable : public QTableView {
public:
    explicit RaceTable(DebugSession& debugging);

    void showRacers();

private:
    DebugSession& m_debugging;
    TextTable* m_model;
};

} // namespace kp::ui

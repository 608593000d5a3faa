#pragma once

#include <QTimer>
#include <QWidget>

namespace kp::ui {

struct Actions;
class DebugSession;
class IconView;
class Label;
class RaceTable;
class TabPane;

/// Under the editor while debugging: the controls, what the last move found, the warp and the shared memory.
class DebugPane : public QWidget {
    Q_OBJECT

public:
    DebugPane(DebugSession& debugging, const Actions& actions);

private:
    void showView();
    void showRemark();

    DebugSession& m_debugging;
    IconView* m_icon;
    Label* m_remark;
    TabPane* m_tabs;
    QWidget* m_warp;
    QWidget* m_shared;
    QWidget* m_rounds;
    RaceTable* m_race;
    QWidget* m_legend;
    QTimer m_patience; ///< A quick move does not say that it is at work.
    bool m_hasRace = false;

    std::vector<std::string> m_notes;
    bool m_areNotesNew = false; ///< Afterwards they are only the icon's tooltip.
};

} // namespace kp::ui

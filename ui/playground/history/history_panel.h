#pragma once

#include "ui/kit/theme/theme.h"
#include "ui/model/session/run_log.h"
#include <QStackedWidget>

class QPushButton;
class QTableView;

namespace kp::ui {

class PlotView;
class Label;
class Link;
class Placeholder;
class RunComparisonView;
class TextTable;

/// The runs of the open source, to compare, pin and restore.
class HistoryPanel : public QStackedWidget {
    Q_OBJECT

public:
    HistoryPanel(Workspace& workspace, Session& session, const Environment& environment);

    bool isComparing() const { return currentIndex() > 0; }

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* makeContent();
    void showRecords();
    void select(std::int64_t id);
    void followSelection();
    /// The earliest first.
    std::vector<RunRecord> selection() const;
    void compare();
    void restore();
    void useAs(SetupField role);
    void clear();
    void say(const QString& text, Tone tone);

    Workspace& m_workspace;
    Session& m_session;
    RunLog m_log;
    std::vector<RunRecord> m_shown;
    std::optional<RunInputs> m_beforeRestoring;
    TextTable* m_model;
    QTableView* m_table = nullptr;
    PlotView* m_plot = nullptr;
    QPushButton* m_compare;
    QPushButton* m_restore;
    QPushButton* m_pin;
    QPushButton* m_use;
    Label* m_message;
    Link* m_undo;
    Placeholder* m_placeholder;
    RunComparisonView* m_comparison = nullptr;
};

} // namespace kp::ui

#pragma once

#include "ui/playground/tune/tune_runner.h"
#include <QWidget>

class QProgressBar;
class QCheckBox;
class QPushButton;

namespace kp::ui {

class Label;
class Placeholder;
class SweepForm;
class TuneResultsView;

/// The sweep's form and controls, beside its results.
class TunePanel : public QWidget {
    Q_OBJECT

public:
    TunePanel(Workspace& workspace, Session& session, Machine& machine);

    void start(bool resumes = false);

private:
    void showState();

    const Workspace& m_workspace;
    const Machine& m_machine;
    TuneRunner m_runner;
    SweepForm* m_form;
    QPushButton* m_start;
    QPushButton* m_resume;
    QCheckBox* m_spread;
    QPushButton* m_stop;
    QProgressBar* m_bar;
    Label* m_progress;
    TuneResultsView* m_results;
    Placeholder* m_placeholder;
};

} // namespace kp::ui

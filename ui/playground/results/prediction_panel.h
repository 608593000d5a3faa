#pragma once

#include "ui/kit/source_lines.h"

#include <QWidget>

class QBoxLayout;
class QComboBox;
class QStackedWidget;

namespace kp::ui {

class BarList;
class ExpressionField;
class Label;
class LineShareTable;
class PlotView;
class Session;
class SettingsStore;
struct ShownRun;
class Workspace;

/// Stands in for the timing of a run on the simulator: the time that is predicted for a GPU, and why.
class PredictionPanel : public QWidget {
    Q_OBJECT

public:
    PredictionPanel(Workspace& workspace, Session& session, SettingsStore& settings);

Q_SIGNALS:
    void placeChosen(const kp::ui::SourcePlace& place);

private:
    enum Detail { Lines, Steps, Roofline };

    QWidget* makeWords(SettingsStore& settings);
    void showSizes();
    void showRun();
    void showWords(const QString& range, const QString& explanation);
    void showPrediction(const ShownRun& run);
    void showDetails(const ShownRun& run);

    Workspace& m_workspace;
    Session& m_session;
    ExpressionField* m_sizes;
    Label* m_time;
    Label* m_range;
    Label* m_doubts;
    Label* m_explanation;
    QBoxLayout* m_remedies;
    Label* m_validation;
    QComboBox* m_detail;
    QStackedWidget* m_details;
    LineShareTable* m_lines;
    BarList* m_steps;
    PlotView* m_roofline;
    bool m_hasSteps = false;
};

} // namespace kp::ui

#pragma once

#include "core/run/time_predictor.h"
#include "ui/kit/source_lines.h"
#include "ui/kit/task_queue.h"

#include <QWidget>

class QBoxLayout;
class QComboBox;
class QTableView;

namespace kp::ui {

class Label;
class Machine;
class Session;
class SettingsStore;
class TextTable;

/// Stands in for the timing of a run on the simulator: the time that is predicted for a GPU, and why. It works only
/// while it is in view.
class PredictionPanel : public QWidget {
    Q_OBJECT

public:
    PredictionPanel(Session& session, Machine& machine, SettingsStore& settings);

Q_SIGNALS:
    void placeChosen(const kp::ui::SourcePlace& place);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void chooseGpu(int index);
    void predict();
    void showWords(const QString& range, const QString& explanation);
    void showPrediction(const Prediction& prediction, const SourceLines& lines);

    Session& m_session;
    Machine& m_machine;
    SettingsStore& m_settings;
    QComboBox* m_gpu;
    Label* m_time;
    Label* m_range;
    Label* m_doubts;
    Label* m_explanation;
    QBoxLayout* m_remedies;
    Label* m_validation;
    QTableView* m_lines;
    TextTable* m_model;
    std::vector<LineShare> m_shares;
    int m_chosenGpu = 0;
    bool m_isStale = true;
    TimePredictor m_predictor; ///< Only the queue's thread uses it.
    TaskQueue m_queue;
    LatestRequest m_request; ///< After the queue, so that the work is stopped before the queue waits for it.
};

} // namespace kp::ui

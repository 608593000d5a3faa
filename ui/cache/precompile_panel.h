#pragma once

#include "core/machine/precompile.h"
#include "ui/cache/side_panel.h"
#include "ui/kit/task_queue.h"

class QCheckBox;
class QGridLayout;
class QLineEdit;
class QPushButton;
class QStandardItemModel;
class QTableView;

namespace kp::ui {

class Machine;

/// Fills our cache from a file or a folder, for several targets. The work goes on while the panel is closed.
class PrecompilePanel : public SidePanel {
    Q_OBJECT

public:
    explicit PrecompilePanel(Machine& machine);

Q_SIGNALS:
    void finished();

private:
    QLayout* makePathRow();
    void showTargets();
    void showGpus();
    std::vector<Target> gpuTargets() const;
    std::vector<Target> chosenTargets() const;
    void setRunning(bool isRunning);
    void start();
    void addOutcome(const PrecompileOutcome& outcome, std::size_t done, std::size_t total);
    void finish(const QString& problem);
    QString describeCounts() const;

    Machine& m_machine;
    QWidget* m_form;
    QLineEdit* m_path;
    QCheckBox* m_everyGpu;
    QGridLayout* m_targetGrid;
    std::vector<std::pair<Target, QCheckBox*>> m_targets;
    Label* m_summary;
    QStandardItemModel* m_outcomes;
    QTableView* m_table;
    ProgressLine* m_progress;
    QPushButton* m_start;
    QPushButton* m_stop;
    std::array<std::size_t, 3> m_countByStatus{};
    TaskQueue m_queue;
    LatestRequest m_compiling;
};

} // namespace kp::ui

#pragma once

#include "ui/cache/side_panel.h"
#include "ui/kit/task_queue.h"

#include <QTimer>

#include <atomic>

class QButtonGroup;
class QComboBox;
class QLineEdit;
class QPushButton;

namespace kp::ui {

class Machine;

enum class PurgeKind { Selected, Shown, Unused, InState, ExtraCopies, DownTo };

/// What a purge may choose from.
struct PurgeOffer {
    ItemSet selected;
    ItemSet shown;
    bool isComplete = false; ///< Every cache has been read, without which no preview can be true.
};

/// Chooses what to remove, previews it, removes exactly that, and reports.
class PurgePanel : public SidePanel {
    Q_OBJECT

public:
    explicit PurgePanel(Machine& machine);

    /// These two do nothing while a purge runs.
    void start(PurgeOffer offer, PurgeKind kind);
    void revise(PurgeOffer offer);

Q_SIGNALS:
    void finished();

private:
    enum class Stage { Choosing, Removing, Reporting };

    QWidget* makeChoices();
    void setStage(Stage stage);
    /// Throws Error for a field that cannot be read.
    CacheFilter filterFor(PurgeKind kind) const;
    void preview();
    void showNoPreview(Tone tone, const QString& reason);
    void showPreview();
    void confirm();
    void remove();
    void showProgress();
    void report(const PurgeOutcome& outcome);

    Machine& m_machine;
    Stage m_stage = Stage::Choosing;
    PurgeOffer m_offer;
    std::shared_ptr<const PurgePlan> m_preview;
    QButtonGroup* m_kinds;
    QLineEdit* m_age;
    QComboBox* m_state;
    QLineEdit* m_size;
    Label* m_scope;
    QWidget* m_choices;
    QBoxLayout* m_verdict;
    ProgressLine* m_progress;
    QPushButton* m_cancel;
    QPushButton* m_remove;
    QPushButton* m_stop;
    QTimer m_tick;
    std::atomic<std::size_t> m_done = 0;
    TaskQueue m_queue;
    LatestRequest m_previewing;
    LatestRequest m_removing;
};

} // namespace kp::ui

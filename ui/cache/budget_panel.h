#pragma once

#include "core/cache/budget.h"
#include "ui/cache/side_panel.h"
#include "ui/kit/task_queue.h"

class QLineEdit;
class QPushButton;

namespace kp::ui {

class CacheLibrary;
class FormRow;

/// Edits the budget of our own cache, after saying what it would evict.
class BudgetPanel : public SidePanel {
    Q_OBJECT

public:
    explicit BudgetPanel(CacheLibrary& library);

    /// Fills the fields with the budget in force.
    void start();

private:
    std::optional<CacheBudget> typedBudget();
    void preview();
    void showUsage();

    CacheLibrary& m_library;
    QLineEdit* m_bytes;
    QLineEdit* m_entries;
    FormRow* m_bytesRow;
    FormRow* m_entriesRow;
    Label* m_outlook;
    Label* m_usage;
    QPushButton* m_apply;
    TaskQueue m_queue;
    LatestRequest m_previewing;
};

} // namespace kp::ui

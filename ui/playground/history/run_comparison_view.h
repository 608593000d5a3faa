#pragma once

#include "core/run/run_history.h"
#include <QWidget>

class QComboBox;

namespace kp::ui {

class DiffView;
class Label;

/// Two runs side by side: the facts that differ, and the differences of their sources and settings.
class RunComparisonView : public QWidget {
    Q_OBJECT

public:
    RunComparisonView();

    void display(std::int64_t left, std::int64_t right, RunComparison comparison);

Q_SIGNALS:
    void closed();

private:
    void showText();

    Label* m_title;
    Label* m_facts;
    QComboBox* m_chooser;
    DiffView* m_diff;
    std::vector<Difference> m_texts;
};

} // namespace kp::ui

#pragma once

#include "ui/kit/source_lines.h"
#include "ui/kit/widgets/text_table.h"

class QPushButton;

namespace kp::ui {

class Label;
class Placeholder;
class ProgramSession;

/// A program's launches and copies, in their order, with a way to open a launch as a project.
class StepList : public QWidget {
    Q_OBJECT

public:
    explicit StepList(ProgramSession& program);

Q_SIGNALS:
    void lineSelected(const kp::ui::SourcePlace& place);

    void debugWanted(std::size_t step);

private:
    void startAfresh();
    void showSteps();
    void showButton();
    void select(const QModelIndex& index);
    void open();

    ProgramSession& m_program;
    Label* m_count;
    QPushButton* m_open;

    QPushButton* m_debug;
    TextTable* m_model;
    QTableView* m_table;
    Placeholder* m_placeholder;
};

} // namespace kp::ui

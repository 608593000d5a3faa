#pragma once

#include <QWidget>

namespace kp::ui {

class ExpressionField;
class Label;
class LineListEdit;
class Workspace;

/// What to sweep, under which restrictions and budget.
class SweepForm : public QWidget {
    Q_OBJECT

public:
    explicit SweepForm(Workspace& workspace);

    void focusSweeps();

private:
    void showProject();
    void store();
    void showSize();

    Workspace& m_workspace;
    LineListEdit* m_sweeps;
    LineListEdit* m_restrictions;
    ExpressionField* m_sizes;
    ExpressionField* m_budget;
    Label* m_size;
    bool m_isStoring = false;
};

} // namespace kp::ui

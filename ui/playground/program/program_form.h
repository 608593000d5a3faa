#pragma once

#include <QWidget>

class QComboBox;
class QPushButton;
class QToolButton;

namespace kp::ui {

class ExpressionField;
class FormRow;
class IconView;
class Label;
class LineListEdit;
class Machine;
class ProgramSession;
class SettingsStore;
class Workspace;

/// What a whole program is run with: its arguments, its other sources, the simulator's GPU, and its rights.
class ProgramForm : public QWidget {
    Q_OBJECT

public:
    /// Enter in the arguments triggers `run`.
    ProgramForm(Workspace& workspace, const ProgramSession& program, const Machine& machine, SettingsStore& settings,
                QAction* run);

private:
    void layOut();
    void showSetup();
    void showModel();
    void showTrust();

    Workspace& m_workspace;
    const ProgramSession& m_program;
    const Machine& m_machine;
    SettingsStore& m_settings;
    ExpressionField* m_arguments;
    FormRow* m_argumentsRow;
    QComboBox* m_model;
    FormRow* m_modelRow;
    LineListEdit* m_sources;
    QToolButton* m_addSource;
    IconView* m_trustIcon;
    Label* m_trustTitle;
    Label* m_trustText;
    QPushButton* m_trust;
    bool m_isEditing = false;
};

} // namespace kp::ui

#pragma once

#include "core/project/project.h"

#include <QWidget>

class QCheckBox;
class QComboBox;

namespace kp::ui {

class ExpressionField;
class FormRow;
class Label;
class LineListEdit;
class Machine;
class Workspace;

/// The project's compiler settings.
class BuildPanel : public QWidget {
    Q_OBJECT

public:
    BuildPanel(Workspace& workspace, const Machine& machine);

private:
    QWidget* makeForm();
    void connectControls();
    void edit(const std::function<void(Project&)>& change);
    void refresh();
    void listTargets();
    void showConsequences();
    void chooseIncludeFolder();

    Workspace& m_workspace;
    const Machine& m_machine;
    QComboBox* m_compiler;
    QComboBox* m_target;
    QComboBox* m_jitLevel;
    QComboBox* m_standard;
    ExpressionField* m_registerCap;
    QCheckBox* m_debug;
    QCheckBox* m_fastMath;
    LineListEdit* m_defines;
    LineListEdit* m_includeFolders;
    LineListEdit* m_instances;
    LineListEdit* m_options;
    QWidget* m_compilerOptions = nullptr;
    QWidget* m_targetRow = nullptr;
    Label* m_binaryNote = nullptr;
    FormRow* m_compilerRow;
    FormRow* m_jitRow;
    FormRow* m_registerCapRow;
    Label* m_problem;
    std::vector<std::vector<Target>> m_targetChoices; ///< One for each item of m_target.
    bool m_isEditing = false;
};

} // namespace kp::ui

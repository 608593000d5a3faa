#pragma once

#include "core/project/form/launch_form.h"
#include "ui/kit/source_lines.h"

#include <QWidget>

class QComboBox;
class QLineEdit;

namespace kp::ui {

class ExpressionField;
class FieldList;
class FormRow;
class Label;
class Link;
class Placeholder;
class Session;
class SignatureField;
class SliderList;
class Workspace;

/// How the chosen kernel is launched and timed.
class LaunchPanel : public QWidget {
    Q_OBJECT

public:
    LaunchPanel(Workspace& workspace, const Session& session);

    /// Gives the widget that took the keyboard, or null.
    QWidget* focusField(const FieldId& id);
    /// Takes what is typed in Add variable, the one field that waits for Enter.
    void addVariable();

Q_SIGNALS:
    void placeChosen(const kp::ui::SourcePlace& place);
    /// The receiver makes the edit, and runs.
    void slid(const std::function<void()>& edit);

private:
    QWidget* makeForm();
    void connectControls();
    void refresh();
    void showSignature(const Kernel& kernel, const std::string& problem);
    void showSite(const Kernel& kernel, std::span<const FieldId> fields);
    void setFormShown(bool isShown);
    void explainAbsence();
    void editField(const FieldId& id, const QString& text);
    void editSeed(const QString& text);
    void editTimeout(const QString& text);

    Workspace& m_workspace;
    const Session& m_session;
    Label* m_needsGpu;
    SignatureField* m_signature;
    std::string m_formKernel; ///< The build and the kernel whose fields are shown.
    FieldList* m_arguments;
    FieldList* m_variables;
    FieldList* m_shape;
    Label* m_symbolsTitle;
    FieldList* m_symbols;
    SliderList* m_sliders;
    ExpressionField* m_newVariable;
    ExpressionField* m_seed;
    ExpressionField* m_timeout;
    FormRow* m_newVariableRow;
    FormRow* m_seedRow;
    FormRow* m_timeoutRow;
    QComboBox* m_l2;
    QComboBox* m_method;
    Label* m_legend;
    Label* m_summary;
    Link* m_site;
    QWidget* m_form;
    Placeholder* m_note; ///< In place of the form.
};

} // namespace kp::ui

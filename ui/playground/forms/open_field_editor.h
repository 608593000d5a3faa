#pragma once

#include "core/project/form/open_values.h"

#include <QWidget>

class QPushButton;

namespace kp::ui {

class ExpressionField;
class Workspace;

/// The rows for one macro or one template, which write to the project's defines or instances as they are typed.
class OpenFieldEditor : public QWidget {
    Q_OBJECT

public:
    OpenFieldEditor(Workspace& workspace, OpenField field);

    const OpenField& field() const { return m_field; }
    bool isFilled() const;
    /// Whether the user has typed here or is about to, so that taking it away would lose something.
    bool isInUse() const;
    /// Gives the keyboard to the first row that needs a value.
    void focusGap();
    /// Puts the rows after `previous` in the order of Tab, and gives the last of them.
    QWidget* followInTabOrder(QWidget* previous);

Q_SIGNALS:
    /// Typing here has changed the project.
    void stored();

private:
    std::vector<std::string> texts() const;
    void store();
    void followProject();

    Workspace& m_workspace;
    OpenField m_field;
    std::vector<ExpressionField*> m_inputs;
    QPushButton* m_useDefaults;
    std::optional<std::vector<std::string>> m_lastStored;
    bool m_isStoring = false;
};

} // namespace kp::ui

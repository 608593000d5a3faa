#pragma once

#include "core/project/form/launch_form.h"
#include <QWidget>

class QBoxLayout;

namespace kp::ui {

class FieldList;
class Label;
class Placeholder;
class Session;
class Workspace;

/// A form beside Launch for more of the chosen kernel's set-up. It follows the project only while it is in view.
class SetupPanel : public QWidget {
    Q_OBJECT

protected:
    SetupPanel(Workspace& workspace, const Session& session);

    virtual void display(LaunchForm form) = 0;
    void showEvent(QShowEvent* event) override;

    QBoxLayout& column() const { return *m_column; }
    Workspace& workspace() const { return m_workspace; }
    const Session& session() const { return m_session; }
    void addSection(const QString& title, const QString& advice);
    /// Its edits go to the project.
    FieldList* addFields(const QString& prefix = {});
    void editSetup(const std::function<void(LaunchSetup&)>& edit);

private:
    void refresh();

    Workspace& m_workspace;
    const Session& m_session;
    QBoxLayout* m_column;
    Placeholder* m_placeholder;
};

} // namespace kp::ui

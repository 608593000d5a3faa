#include "ui/playground/forms/setup_panel.h"

#include "ui/kit/widgets/form_row.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/placeholder.h"
#include "ui/kit/widgets/surface.h"
#include "ui/model/session/session.h"
#include "ui/model/workspace/workspace.h"
#include "ui/playground/forms/field_list.h"
#include <QBoxLayout>

namespace kp::ui {

SetupPanel::SetupPanel(Workspace& workspace, const Session& session)
    : m_workspace(workspace), m_session(session), m_column(makeColumn(nullptr, 6)) {
    auto* content = new QWidget;
    QBoxLayout* outer = makeColumn(content, 0, {space::large, space::tiny, space::large, space::medium});
    outer->addLayout(m_column);
    outer->addStretch();
    m_placeholder = new Placeholder(content, "chip");
    makeColumn(this)->addWidget(m_placeholder);
    connect(&workspace, &Workspace::projectChanged, this, &SetupPanel::refresh);
    connect(&session, &Session::compileChanged, this, &SetupPanel::refresh);
}

void SetupPanel::showEvent(QShowEvent* /*event*/) {
    refresh();
}

void SetupPanel::addSection(const QString& title, const QString& advice) {
    m_column->addWidget(makeSectionTitle(title));
    m_column->addWidget((new Label(advice, TextRole::Caption, Tone::Faint))->wrapped());
}

FieldList* SetupPanel::addFields(const QString& prefix) {
    auto* list = new FieldList(prefix);
    m_column->addWidget(list);
    connect(list, &FieldList::edited, this, [this](const FieldId& id, const QString& text) {
        if (const Kernel* kernel = m_session.kernel())
            m_workspace.editProject([&](Project& project) { setField(project, *kernel, id, text.toStdString()); });
    });
    return list;
}

void SetupPanel::editSetup(const std::function<void(LaunchSetup&)>& edit) {
    if (const Kernel* kernel = m_session.kernel())
        m_workspace.editProject([&](Project& project) { kp::editSetup(project, kernel->name, edit); });
}

void SetupPanel::refresh() {
    if (!isVisible())
        return;
    const Kernel* kernel = m_session.kernel();
    if (kernel == nullptr)
        return m_placeholder->showNote(tr("Nothing to launch yet"), tr("The form appears once a kernel compiles."));
    display(describeLaunch(m_workspace.project(), *m_session.build(), *kernel));
    m_placeholder->showContent();
}

} // namespace kp::ui

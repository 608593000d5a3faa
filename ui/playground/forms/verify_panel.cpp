#include "ui/playground/forms/verify_panel.h"

#include "ui/model/workspace/workspace.h"
#include "ui/playground/forms/field_list.h"
#include <QBoxLayout>
#include <QCheckBox>

namespace kp::ui {

VerifyPanel::VerifyPanel(Workspace& workspace, const Session& session)
    : SetupPanel(workspace, session), m_failsOnNotFinite(new QCheckBox(tr("Fail on NaN or infinity"))) {
    addSection(
        tr("Expected values"),
        tr("A formula sees the indices i, j and k, and the buffers as they were before the run: a * x[i] + y[i]."));
    m_expected = addFields(tr("Expected "));
    addSection(tr("Or the results of"), tr("Another kernel of this source, or a run that is pinned in History."));
    m_reference = addFields();
    m_failsOnNotFinite->setAccessibleName(m_failsOnNotFinite->text());
    column().addWidget(m_failsOnNotFinite);
    addSection(tr("Faster than"),
               tr("A kernel or a pinned run. A GPU times the two in turns, and else both are predicted."));
    m_baseline = addFields();
    connect(m_failsOnNotFinite, &QCheckBox::clicked, this, [&workspace](bool isChecked) {
        workspace.editProject([isChecked](Project& project) { project.failsOnNotFinite = isChecked; });
    });
}

void VerifyPanel::display(LaunchForm form) {
    m_expected->display(std::move(form.expected), workspace().project().folder);
    m_reference->display(std::move(form.reference));
    m_baseline->display(std::move(form.baseline));
    m_failsOnNotFinite->setChecked(workspace().project().failsOnNotFinite);
}

} // namespace kp::ui

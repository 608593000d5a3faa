#include "ui/playground/forms_pane.h"

#include "ui/kit/actions.h"
#include "ui/model/session/live_mode.h"
#include "ui/model/session/machine.h"
#include "ui/model/workspace/workspace.h"
#include "ui/playground/forms/build_panel.h"
#include "ui/playground/forms/launch_panel.h"
#include "ui/playground/forms/nvcc_offer.h"
#include "ui/playground/forms/open_fields_panel.h"

#include "ui/playground/forms/steps_panel.h"
#include "ui/playground/forms/verify_panel.h"
#include <QBoxLayout>
#include <QScrollArea>
#include <QTabBar>

namespace kp::ui {
namespace {

QScrollArea* stackAndScroll(QWidget* first, QWidget* second, QWidget* rest) {
    auto* content = new QWidget;
    QBoxLayout* column = makeColumn(content);
    column->addWidget(first);
    column->addWidget(second);
    column->addWidget(rest, 1);
    return makeScrolling(content, Layer::Panel);
}

} // namespace

FormsPane::FormsPane(Workspace& workspace, Session& session, LiveMode& live, const Machine& machine,
                     const Actions& actions, QWidget* programForm)
    : TabPane(tr("Settings"), Layer::Panel), m_workspace(workspace), m_session(session),
      m_programPage(makeScrolling(programForm, Layer::Panel)),
      m_nvccOffer(new NvccOffer(workspace, session, machine.environment().toolkit.hasNvcc())),
      m_openFields(new OpenFieldsPanel(workspace, session)), m_launch(new LaunchPanel(workspace, session)),
      m_launchPage(stackAndScroll(m_nvccOffer, m_openFields, m_launch)), m_steps(new StepsPanel(workspace, session)),
      m_stepsPage(makeScrolling(m_steps, Layer::Panel)), m_verify(new VerifyPanel(workspace, session)),
      m_verifyPage(makeScrolling(m_verify, Layer::Panel)), m_build(new BuildPanel(workspace, machine)) {
    addPage(m_launchPage, tr("Launch"));
    addPage(m_stepsPage, tr("Steps"));
    addPage(m_verifyPage, tr("Verify"));
    addPage(m_programPage, tr("Program"));
    addPage(m_build, tr("Build"));
    showSubject();
    setMinimumWidth(310);

    // The window connects these after this pane has, so the field is taken first.
    for (const QAction* action : {actions.run, actions.check, actions.profile, actions.save, actions.saveProjectAs})
        connect(action, &QAction::triggered, m_launch, &LaunchPanel::addVariable);
    connect(actions.focusLaunch, &QAction::triggered, this, [this] {
        if (m_workspace.runsProgram())
            return focusPage(m_programPage);
        focusPage(m_launchPage);
        if (m_session.kernel() == nullptr)
            m_openFields->focusGap();
    });
    connect(actions.focusSteps, &QAction::triggered, this, [this] { focusPage(m_stepsPage); });
    connect(actions.focusVerify, &QAction::triggered, this, [this] { focusPage(m_verifyPage); });
    connect(m_launch, &LaunchPanel::slid, &live, &LiveMode::slide);
    connect(actions.focusBuild, &QAction::triggered, this, [this] { focusPage(m_build); });
    connect(&workspace, &Workspace::opened, this, [this, &workspace] {
        if (workspace.isBinary())
            showPage(m_launchPage);
    });
    connect(&workspace, &Workspace::subjectChanged, this, &FormsPane::showSubject);
    connect(&session, &Session::setupRefused, this, [this](const SetupError& mistake) {
        showField({mistake.field(), mistake.name()});
    });
    connect(&session, &Session::requested, this,
            [this](std::optional<Purpose> purpose) { m_isLaunchAsked = purpose.has_value(); });
    connect(&session, &Session::compileChanged, this, &FormsPane::turnToNeeds);
    connect(m_openFields, &OpenFieldsPanel::gapsChanged, this, &FormsPane::countNeeds);
    connect(m_openFields, &OpenFieldsPanel::filled, &live, &LiveMode::compileSoon);
    connect(m_openFields, &OpenFieldsPanel::placeChosen, this, &FormsPane::placeChosen);
    connect(m_launch, &LaunchPanel::placeChosen, this, &FormsPane::placeChosen);
    connect(m_nvccOffer, &NvccOffer::accepted, &session, &Session::compile);
}

void FormsPane::showField(const FieldId& id) {
    using enum SetupField;
    const auto isAmong = [&](std::initializer_list<SetupField> fields) {
        return std::ranges::count(fields, id.field) > 0;
    };
    if (isAmong({Repeat, Swap, Step, Cycles}))
        return showPage(m_stepsPage);
    if (isAmong({Expected, Reference, Baseline, RelativeTolerance, AbsoluteTolerance}))
        return showPage(m_verifyPage);
    showPage(m_launchPage);
    if (QWidget* field = m_launch->focusField(id))
        m_launchPage->ensureWidgetVisible(field);
}

void FormsPane::showSubject() {
    const bool isProgram = m_workspace.runsProgram();
    if (tabBar()->isTabVisible(indexOf(m_programPage)) == isProgram &&
        tabBar()->isTabVisible(indexOf(m_launchPage)) != isProgram)
        return;
    const bool showsBuild = currentPage() == m_build;
    for (QWidget* page : {m_launchPage, m_stepsPage, m_verifyPage})
        setPageHidden(page, isProgram);
    setPageHidden(m_programPage, !isProgram);
    showPage(showsBuild ? static_cast<QWidget*>(m_build) : (isProgram ? m_programPage : m_launchPage));
    countNeeds();
}

void FormsPane::countNeeds() {
    const int count = m_workspace.runsProgram() ? 0 : m_openFields->gapCount() + (m_nvccOffer->isHidden() ? 0 : 1);
    if (std::exchange(m_needCount, count) != count)
        setBadge(m_launchPage, count > 0 ? QString::number(count) : QString(), Tone::Warning);
}

void FormsPane::turnToNeeds() {
    const std::optional<BuildResult>& compile = m_session.lastCompile();
    const bool hasKernel = compile && compile->build && !compile->build->kernels.empty();
    if (m_needCount == 0 || hasKernel || m_session.isLastCompileLive())
        return;
    showPage(m_launchPage);
    m_launchPage->ensureVisible(0, 0);
    if (m_isLaunchAsked)
        m_openFields->focusGap();
}

} // namespace kp::ui

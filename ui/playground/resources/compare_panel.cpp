#include "ui/playground/resources/compare_panel.h"

#include "core/project/form/launch_form.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/placeholder.h"
#include "ui/kit/widgets/surface.h"
#include "ui/model/session/machine.h"
#include "ui/model/session/session.h"
#include "ui/model/workspace/settings.h"
#include "ui/model/workspace/workspace.h"
#include "ui/playground/resources/resource_table.h"
#include "ui/playground/resources/target_builds.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QHeaderView>
#include <QMenu>
#include <QMouseEvent>
#include <QPushButton>
#include <QTableView>
#include <QToolButton>

namespace kp::ui {
namespace {

/// It stays open while its entries are ticked.
class TickMenu : public QMenu {
public:
    using QMenu::QMenu;

protected:
    void mouseReleaseEvent(QMouseEvent* event) override {
        if (!tick(actionAt(event->position().toPoint())))
            QMenu::mouseReleaseEvent(event);
    }

    void keyPressEvent(QKeyEvent* event) override {
        if (event->key() != Qt::Key_Space || !tick(activeAction()))
            QMenu::keyPressEvent(event);
    }

private:
    static bool tick(QAction* action) {
        const bool canTick = action != nullptr && action->isEnabled();
        if (canTick)
            action->trigger();
        return canTick;
    }
};

bool hasCapability(std::span<const Target> targets, int capability) {
    return std::any_of(targets.begin(), targets.end(),
                       [&](const Target& each) { return each.capability == capability; });
}

} // namespace

ComparePanel::ComparePanel(Workspace& workspace, Session& session, Machine& machine, SettingsStore& settings)
    : m_workspace(workspace), m_session(session), m_machine(machine), m_settings(settings),
      m_builds(new TargetBuilds(workspace, session, machine, this)), m_targets(new ResourceModel(tr("Target"), this)),
      m_kernels(new ResourceModel(tr("Kernel"), this)),
      m_targetTable(makeResourceTable(tr("Kernel across targets"), *m_targets)),
      m_kernelTable(makeResourceTable(tr("Kernels"), *m_kernels)), m_tables(new QStackedWidget),
      m_caption(new Label({}, TextRole::Caption, Tone::Muted)), m_picker(makeButton(tr("Choose targets"))),
      m_menu(new TickMenu(this)), m_placeholder(new Placeholder(makeContent(), "chip")) {
    makeColumn(this)->addWidget(m_placeholder);
    for (const auto signal : {&Session::compileChanged, &Session::kernelChanged, &Session::runChanged})
        connect(&session, signal, this, &ComparePanel::refresh);
    connect(m_builds, &TargetBuilds::arrived, this, &ComparePanel::refresh);
    connect(&settings, &SettingsStore::changed, this, &ComparePanel::refresh);
    connect(m_tables, &QStackedWidget::currentChanged, this, &ComparePanel::refresh);
    connect(m_menu, &QMenu::aboutToShow, this, &ComparePanel::fillMenu);
    connect(m_kernelTable, &QTableView::activated, this, [this](const QModelIndex& index) {
        const std::string name = m_session.build()->kernels.at(static_cast<std::size_t>(index.row())).name;
        m_workspace.editProject([&](Project& project) { project.kernel = name; });
    });
    refresh();
}

QWidget* ComparePanel::makeContent() {
    m_targetTable->hideColumn(ResourceModel::Threads);
    m_targetTable->horizontalHeader()->setStretchLastSection(true);
    m_kernelTable->horizontalHeader()->setSectionResizeMode(ResourceModel::Name, QHeaderView::Stretch);
    m_picker->setMenu(m_menu);
    m_caption->setAccessibleName(tr("What is compared"));

    QBoxLayout* bar = makeRow(nullptr, space::tiny, {space::tiny, 6, space::tiny, 0});
    auto* views = new QButtonGroup(this);
    for (const auto& [title, table] : {std::pair{tr("Targets"), m_targetTable}, {tr("Kernels"), m_kernelTable}}) {
        QToolButton* button = makeToggle(title, tr("Compare: %1").arg(title));
        button->setToolTip({});
        button->setChecked(table == m_targetTable);
        views->addButton(button, m_tables->addWidget(table));
        bar->addWidget(button);
    }
    connect(views, &QButtonGroup::idClicked, m_tables, &QStackedWidget::setCurrentIndex);
    bar->addSpacing(space::small);
    bar->addWidget(m_caption->elided(), 1);
    bar->addWidget(m_picker);

    auto* content = new QWidget;
    QBoxLayout* column = makeColumn(content, 0, padding(space::small, 0));
    column->addLayout(bar);
    column->addWidget(m_tables, 1);
    return content;
}

void ComparePanel::showEvent(QShowEvent* /*event*/) {
    refresh();
}

void ComparePanel::hideEvent(QHideEvent* /*event*/) {
    m_builds->want({});
}

void ComparePanel::refresh() {
    const Kernel* kernel = m_session.kernel();
    if (kernel == nullptr) {
        m_builds->want({});
        m_targets->setRows(0, {});
        m_kernels->setRows(0, {});
        return m_placeholder->showNote(tr("No kernels yet"),
                                       tr("Registers, memory and occupancy are compared here, target by target."));
    }
    listKernels(*kernel);
    m_placeholder->showContent();
    if (!isVisible())
        return;
    const bool showsTargets = m_tables->currentWidget() == m_targetTable;
    const std::vector<Target> targets = showsTargets ? shownTargets() : std::vector{m_builds->ownTarget()};
    m_builds->want(targets);
    m_picker->setVisible(showsTargets);
    if (showsTargets)
        return listTargets(*kernel, targets);
    m_caption->setText(
        tr("On %1, each at its own block. Double-click one to choose it.").arg(toQt(m_builds->ownTarget().name())));
    m_caption->setTone(Tone::Muted);
}

void ComparePanel::listTargets(const Kernel& kernel, const std::vector<Target>& targets) {
    m_form.follow(m_workspace.project(), *m_session.build(), kernel);
    const bool isFormRight = m_form.problem().empty();
    m_caption->setText(isFormRight ? tr("%1, in blocks of %2").arg(toQt(kernel.label()), toQt(m_form.text()))
                                   : toQt(m_form.problem()));
    m_caption->setTone(isFormRight ? Tone::Muted : Tone::Warning);
    m_targets->setRows(targets.size(), [this, targets, name = kernel.name](std::size_t row) {
        const Target& target = targets.at(row);
        const bool isOwn = target == m_builds->ownTarget();
        return ResourceModel::Entry{.name = targetTitle(target),
                                    .toolTip = isOwn ? tr("The target of the build") : QString(),
                                    .row = m_builds->row(target, name, m_form.shape()),
                                    .isCurrent = m_builds->isCurrent(target),
                                    .isChosen = isOwn};
    });
}

void ComparePanel::listKernels(const Kernel& chosen) {
    const std::shared_ptr<const Build> build = m_session.build();
    m_kernels->setRows(build->kernels.size(), [this, build, chosenName = chosen.name](std::size_t row) {
        const Kernel& kernel = build->kernels.at(row);
        const Target target = m_builds->ownTarget();
        const std::string signature = signatureOf(typedOrGuessed(m_workspace.project(), kernel));
        FormShape form;
        form.follow(m_workspace.project(), *build, kernel);
        return ResourceModel::Entry{.name = toQt(signature),
                                    .toolTip = toQt(signature + '\n' + kernel.symbol),
                                    .row = m_builds->row(target, kernel.name, form.shape()),
                                    .isCurrent = m_builds->isCurrent(target),
                                    .isChosen = kernel.name == chosenName};
    });
}

std::vector<Target> ComparePanel::pickedTargets() const {
    std::vector<Target> targets = m_settings.values().comparedTargets;
    if (targets.empty())
        targets = {{75}, {80}, {89}, {90}, {100}, {120}};
    return targets;
}

/// The build's and the project's are always there, and stand for their capability: sm_90a takes the place of sm_90.
std::vector<Target> ComparePanel::shownTargets() const {
    std::vector<Target> targets{m_builds->ownTarget()};
    for (const std::vector<Target>& more : {m_workspace.project().targets, pickedTargets()}) {
        for (const Target& each : more) {
            if (!hasCapability(targets, each.capability))
                targets.push_back({each.capability, false, each.variant});
        }
    }
    std::sort(targets.begin(), targets.end(),
              [](const Target& left, const Target& right) { return left.capability < right.capability; });
    return targets;
}

void ComparePanel::fillMenu() {
    m_menu->clear();
    const std::vector<Target> shown = shownTargets();
    for (const Architecture& each : knownArchitectures()) {
        const Target target{each.capability};
        const bool isShown = hasCapability(shown, target.capability);
        if (!isShown && !m_workspace.isBinary() && !hasCapability(m_machine.targets(), target.capability))
            continue;
        QAction* action = m_menu->addAction(targetTitle(target));
        action->setCheckable(true);
        action->setChecked(isShown);
        action->setDisabled(target.capability == m_builds->ownTarget().capability ||
                            hasCapability(m_workspace.project().targets, target.capability));
        connect(action, &QAction::triggered, this, [this, target](bool isPicked) { pick(target, isPicked); });
    }
}

void ComparePanel::pick(const Target& target, bool isPicked) {
    std::vector<Target> targets = pickedTargets();
    std::erase_if(targets, [&](const Target& each) { return each.capability == target.capability; });
    if (isPicked)
        targets.push_back(target);
    if (targets.empty()) // Which would mean the usual ones.
        targets.push_back({m_builds->ownTarget().capability});
    m_settings.update([&](Settings& settings) { settings.comparedTargets = targets; });
}

} // namespace kp::ui

#include "ui/playground/playground_page.h"

#include "core/report/profile_table.h"
#include "ui/editor/editor_commands.h"
#include "ui/editor/editor_pane.h"
#include "ui/kit/actions.h"
#include "ui/kit/code/source_editor.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/banner.h"
#include "ui/model/session/machine.h"
#include "ui/model/session/session.h"
#include "ui/model/workspace/workspace.h"
#include "ui/playground/assembly/assembly_pane.h"
#include "ui/playground/binary_listing.h"
#include "ui/playground/forms_pane.h"
#include "ui/playground/host_code_hint.h"
#include "ui/playground/profile/profile_panel.h"
#include "ui/playground/progress_strip.h"
#include "ui/playground/resources/resources_pane.h"
#include "ui/playground/results/results_pane.h"
#include "ui/playground/run_bar.h"
#include "ui/playground/work_area.h"

#include <QBoxLayout>
#include <QTabBar>

namespace kp::ui {

PlaygroundPage::PlaygroundPage(Workspace& workspace, Session& session, LiveMode& live, Machine& machine,
                               SettingsStore& settings, const Actions& actions)
    : m_session(session), m_banners(makeColumn(nullptr)), m_failure(new Banner(tr("Run message"))),
      m_editor(new EditorPane(workspace)),
      m_assembly(new AssemblyPane(workspace, session, *m_editor, machine.environment())),
      m_resources(new ResourcesPane(workspace, session, machine)),
      m_results(new ResultsPane(workspace, session, machine, settings)),
      m_forms(new FormsPane(workspace, session, live, machine, actions)) {
    m_assembly->addPage(m_resources, tr("Resources"));
    m_editor->addBesideTabs(new HostCodeHint(session, *m_editor));
    if (const std::optional<Toolkit>& toolkit = machine.environment().toolkit.found)
        m_editor->setToolkitFolders(toolkit->includeFolders);

    m_area = new WorkArea(m_editor, m_assembly, m_results, m_forms);
    m_assembly->hide();

    QBoxLayout* column = makeColumn(this);
    column->addWidget(new RunBar(workspace, session, machine, actions));
    column->addLayout(m_banners);
    column->addWidget(m_failure);
    column->addWidget(new ProgressStrip(session));
    column->addWidget(m_area, 1);

    new BinaryListing(workspace, session, machine.environment(), this);
    followSession();
    connectProfile();
    connectPanelActions(actions);
    connectAssemblyActions(actions);
    connectEditorCommands(actions, *m_editor);
    connect(&workspace, &Workspace::opened, m_failure, &QWidget::hide);
    connect(&workspace, &Workspace::textEdited, this, [this] { m_hasEditedMeanwhile = true; });
    connect(&workspace, &Workspace::projectChanged, this, [this] {
        if (m_isFailureInSettings) // A field that is still wrong says so itself.
            m_failure->hide();
    });
    connect(m_forms, &FormsPane::placeChosen, this, &PlaygroundPage::goTo);
    connect(m_results, &ResultsPane::placeChosen, this, &PlaygroundPage::goTo);
}

void PlaygroundPage::addBanner(QWidget* banner) {
    m_banners->addWidget(banner);
}

void PlaygroundPage::addSidePane(QWidget* pane) {
    auto* splitter = new QSplitter;
    delete layout()->replaceWidget(m_area, splitter);
    splitter->setObjectName("lesson");
    splitter->setChildrenCollapsible(false);
    splitter->addWidget(pane);
    splitter->addWidget(m_area);
    splitter->setStretchFactor(1, 1);
    splitter->setSizes({356, 940});
}

void PlaygroundPage::returnToUsualLayout() {
    m_results->profile().shrinkPicture();
    m_area->setResultsWide(false);
    m_area->restoreResultsHeight();
}

void PlaygroundPage::followSession() {
    connect(&m_session, &Session::compileChanged, this, [this] {
        if (const std::shared_ptr<const Build>& build = m_session.build())
            m_editor->offerHeaders(build->headers);
    });
    for (const auto signal : {&Session::compileChanged, &Session::runChanged, &Session::timingChanged})
        connect(&m_session, signal, this, &PlaygroundPage::markProblems);
    connect(&m_session, &Session::runChanged, this, [this] {
        const std::vector<Finding> findings = m_session.currentFindings();
        if (!findings.empty() && !m_session.lastAttempt()->isLive)
            revealOutcome(placeOf(findings.front().file, findings.front().line));
    });
    connect(&m_session, &Session::activityChanged, this, [this] {
        if (m_session.activity() == Activity::Compiling) {
            m_failure->hide();
            m_hasEditedMeanwhile = false;
        }
    });
    connect(&m_session, &Session::failed, this, &PlaygroundPage::showFailure);
    connect(&m_session, &Session::setupRefused, this, &PlaygroundPage::showFailure);
}

void PlaygroundPage::connectProfile() {
    ProfilePanel* profile = &m_results->profile();
    connect(m_results, &ResultsPane::roomChanged, this, &PlaygroundPage::makeRoomForResults);
    connect(&m_session, &Session::runChanged, this, [this] {
        if (const std::optional<ShownRun>& run = m_session.lastAttempt(); run && run->isLive)
            return;
        makeRoomForResults();
        if (m_results->currentPage() != &m_results->profile() && m_results->roomWanted() == ResultsPane::Room::Usual)
            m_area->restoreResultsHeight();
    });
    connect(&m_session, &Session::profileChanged, this, [this] { showHeat(true); });
    connect(&m_session, &Session::compileChanged, this, [this] {
        if (!m_session.isLastCompileLive()) // The heat guides the very edits that start a live compile.
            showHeat(false);
    });
    connect(profile, &ProfilePanel::enlargedChanged, m_area, &WorkArea::setResultsAlone);
    connect(profile, &ProfilePanel::lineSelected, this, [this](const SourcePlace& place) {
        if (const std::optional<SourcePlace> now = selectHeat(place))
            m_editor->reveal(*now);
    });
    connect(profile, &ProfilePanel::placeChosen, this,
            [this](const SourcePlace& place) { goTo(selectHeat(place).value_or(place)); });
    connect(m_editor, &EditorPane::heatClicked, this, [this, profile](const SourcePlace& place) {
        m_results->showPage(profile);
        profile->select(place);
        selectHeat(place);
    });
}

void PlaygroundPage::connectAssemblyActions(const Actions& actions) {
    connect(actions.showPtx, &QAction::toggled, m_assembly, &QWidget::setVisible);
    const auto on = [this, showPtx = actions.showPtx](const QAction* action, const std::function<void()>& act) {
        connect(action, &QAction::triggered, this, [this, showPtx, act] {
            m_results->profile().shrinkPicture();
            showPtx->setChecked(true);
            act();
        });
    };
    on(actions.focusPtx, [this] { m_assembly->focusPtx(); });
    on(actions.focusSass, [this] { m_assembly->focusSass(); });
    on(actions.focusResources, [this] { m_assembly->focusPage(m_resources); });
    on(actions.nextChange, [this] { m_assembly->stepToChange(1); });
    on(actions.previousChange, [this] { m_assembly->stepToChange(-1); });
}

void PlaygroundPage::connectPanelActions(const Actions& actions) {
    for (const QAction* action : {actions.focusEditor, actions.focusLaunch, actions.focusSteps, actions.focusVerify,
                                  actions.focusBuild, actions.find, actions.replace})
        connect(action, &QAction::triggered, &m_results->profile(), &ProfilePanel::shrinkPicture);
    connect(actions.play, &QAction::triggered, m_results, &ResultsPane::playOrPause);
    connect(actions.tune, &QAction::triggered, m_results, &ResultsPane::tune);
    for (int index = 0; QAction * action : actions.resultTabs)
        connect(action, &QAction::triggered, this,
                [this, tab = index++] { m_results->focusPage(m_results->pageAt(tab)); });
}

void PlaygroundPage::showFailure(const Error& failure) {
    m_isFailureInSettings = failure.kind() == ErrorKind::BadInput;
    m_failure->present(failure.kind() == ErrorKind::Missing ? Tone::Warning : Tone::Danger, failure.what());
}

void PlaygroundPage::markProblems() {
    const std::optional<ShownRun>& run = m_session.lastAttempt();
    std::vector<Problem> problems =
        run ? problemsOf(m_session.currentFindings(), run->sourceLines) : std::vector<Problem>();
    if (const auto& compile = m_session.lastCompile()) {
        const std::vector<Problem> diagnostics = problemsOf(compile->diagnostics);
        problems.insert(problems.end(), diagnostics.begin(), diagnostics.end());
    }
    m_editor->mark(std::move(problems));
}

void PlaygroundPage::makeRoomForResults() {
    ProfilePanel& profile = m_results->profile();
    const bool isInView = m_results->currentPage() == &profile && profile.hasProfile();
    if (!isInView)
        profile.shrinkPicture();
    // While the results move, the editor is for a moment so tall that it would scroll back.
    const Document* document = m_editor->current();
    const int firstLine = document != nullptr ? document->editor()->firstVisibleLine() : 0;
    const ResultsPane::Room room = m_results->roomWanted();
    m_area->setResultsWide(room == ResultsPane::Room::TallAndWide);
    if (room != ResultsPane::Room::Usual) {
        layout()->activate(); // The progress strip may have just given up its room.
        m_area->growResults();
    }
    if (document != nullptr)
        document->editor()->setFirstVisibleLine(firstLine);
}

void PlaygroundPage::showHeat(bool isNewProfile) {
    const std::optional<ShownRun>& run = m_session.profiledRun();
    const bool isWanted = run && run->profile() != nullptr && m_session.isCurrent(*run);
    // Heat that is there already has followed the edits since, and stays.
    if (std::exchange(m_hasHeat, isWanted) == isWanted && !isNewProfile)
        return;
    std::vector<LineHeat> heat;
    if (run && isWanted) {
        const Counts total = run->profile()->total();
        for (const LineCost& cost : costsOf(*run->profile())) {
            const LineProfile& line = run->profile()->lines[heat.size()];
            const SourcePlace place = placeOf(line.file, line.line);
            heat.push_back({place, run->sourceLines.at(place), cost.level, cost.isWasteful, toQt(cost.label),
                            toQt(describeCounts(line.counts, total))});
        }
    }
    m_editor->showHeat(heat);
    const std::optional<SourcePlace> selected = selectHeat(m_results->profile().selectedLine());
    if (selected && isNewProfile)
        revealOutcome(*selected);
}

std::optional<SourcePlace> PlaygroundPage::selectHeat(const SourcePlace& place) {
    try {
        return m_editor->selectHeat(place);
    } catch (const Error& failure) {
        showFailure(failure);
        return std::nullopt;
    }
}

void PlaygroundPage::revealOutcome(const SourcePlace& place) {
    if (!m_hasEditedMeanwhile)
        m_editor->reveal(place);
}

void PlaygroundPage::goTo(const SourcePlace& place) {
    try {
        m_editor->goTo(place);
    } catch (const Error& failure) {
        showFailure(failure);
    }
}

} // namespace kp::ui

#include "ui/playground/playground_page.h"

#include "ui/editor/editor_commands.h"
#include "ui/editor/editor_pane.h"
#include "ui/kit/actions.h"
#include "ui/kit/code/source_editor.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/banner.h"
#include "ui/model/program/program_session.h"
#include "ui/model/session/debug_session.h"
#include "ui/model/session/machine.h"
#include "ui/model/session/session.h"
#include "ui/model/workspace/workspace.h"
#include "ui/playground/assembly/assembly_pane.h"
#include "ui/playground/binary_listing.h"
#include "ui/playground/debug/debug_commands.h"
#include "ui/playground/debug/debug_pane.h"
#include "ui/playground/debug/origins_pane.h"
#include "ui/playground/forms_pane.h"
#include "ui/playground/host_code_hint.h"
#include "ui/playground/profile/profile_panel.h"
#include "ui/playground/program/program_form.h"
#include "ui/playground/program/program_results.h"
#include "ui/playground/progress_strip.h"
#include "ui/playground/resources/resources_pane.h"
#include "ui/playground/results/guess_banner.h"
#include "ui/playground/results/results_pane.h"
#include "ui/playground/run_bar.h"
#include "ui/playground/work_area.h"

#include <QBoxLayout>
#include <QTabBar>

namespace kp::ui {

PlaygroundPage::PlaygroundPage(Workspace& workspace, Session& session, LiveMode& live, ProgramSession& program,
                               DebugSession& debugging, Machine& machine, SettingsStore& settings,
                               const Actions& actions)
    : m_workspace(workspace), m_session(session), m_program(program), m_debugging(debugging),
      m_banners(makeColumn(nullptr)), m_failure(new Banner(tr("Run message"))), m_editor(new EditorPane(workspace)),
      m_assembly(new AssemblyPane(workspace, session, *m_editor, machine.environment())),
      m_resources(new ResourcesPane(workspace, session, machine)),
      m_results(new ResultsPane(workspace, session, machine, settings)),
      m_programResults(new ProgramResults(workspace, program, machine, actions)),
      m_forms(new FormsPane(workspace, session, live, machine, actions,
                            new ProgramForm(workspace, program, machine, settings, actions.run))),
      m_debugPane(new DebugPane(debugging, actions)), m_origins(new OriginsPane(debugging)) {
    m_assembly->addPage(m_resources, tr("Resources"));
    m_editor->addBesideTabs(new HostCodeHint(workspace, session, *m_editor));
    if (const std::optional<Toolkit>& toolkit = machine.environment().toolkit.found)
        m_editor->setToolkitFolders(toolkit->includeFolders);

    auto* results = new QWidget;
    makeColumn(results)->addWidget(m_results);
    results->layout()->addWidget(m_programResults);
    results->layout()->addWidget(m_debugPane);
    auto* forms = new QWidget;
    makeColumn(forms)->addWidget(m_forms);
    forms->layout()->addWidget(m_origins);
    showPanes();
    m_area = new WorkArea(m_editor, m_assembly, results, forms);
    m_assembly->hide();

    QBoxLayout* column = makeColumn(this);
    column->addWidget(new RunBar(workspace, session, machine, actions));
    column->addLayout(m_banners);
    column->addWidget(m_failure);
    column->addWidget(new ProgressStrip(session, program));
    column->addWidget(m_area, 1);

    new BinaryListing(workspace, session, machine.environment(), this);
    followSession();
    followProgram();
    followDebugger(actions);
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
    connect(m_results->guesses(), &GuessBanner::fieldChosen, m_forms, &FormsPane::showField);
    connect(m_results->guesses(), &GuessBanner::programChosen, this, [&workspace, &program] {
        workspace.chooseProgram();
        program.run(Purpose::Run);
    });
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
    m_debugging.end();
    profile().shrinkPicture();
    m_area->setResultsWide(false);
    m_area->restoreResultsHeight();
}

void PlaygroundPage::followSession() {
    connect(&m_session, &Session::compileChanged, this, [this] {
        if (const std::shared_ptr<const Build>& build = m_session.build())
            m_editor->offerHeaders(build->headers);
    });
    for (const auto signal : {&Session::compileChanged, &Session::runChanged, &Session::timingChanged})
        connect(&m_session, signal, this, [this] {
            if (!m_workspace.runsProgram())
                markProblems();
        });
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

void PlaygroundPage::followProgram() {
    connect(&m_workspace, &Workspace::subjectChanged, this, &PlaygroundPage::showSubject);
    connect(&m_program, &ProgramSession::diagnosticsChanged, this, &PlaygroundPage::markProblems);
    connect(&m_program, &ProgramSession::runStarted, this, &PlaygroundPage::showProgramHeat);
    connect(&m_program, &ProgramSession::runEnded, this, [this] {
        if (m_program.isOutdated() || !m_workspace.runsProgram()) // Its lines may have moved.
            return;
        markProblems();
        showProgramHeat();
        const ShownProgram& run = m_program.lastRun().value();
        if (!run.findings.empty() && !run.isLive)
            revealOutcome(placeOf(run.findings.front().file, run.findings.front().line));
    });
    connect(&m_program, &ProgramSession::activityChanged, this, [this] {
        if (m_program.activity() != ProgramActivity::Idle && !m_program.isBuildAlone())
            m_failure->hide();
    });
    connect(&m_program, &ProgramSession::failed, this, &PlaygroundPage::showFailure);
    connect(&m_program, &ProgramSession::consentNeeded, this, &PlaygroundPage::askConsent);
    connect(m_programResults, &ProgramResults::placeChosen, this, &PlaygroundPage::goTo);
    connect(m_programResults, &ProgramResults::lineSelected, m_editor, &EditorPane::reveal);
}

void PlaygroundPage::followDebugger(const Actions& actions) {
    new DebugCommands(actions, m_workspace, m_debugging, *m_editor);
    connect(m_results, &ResultsPane::symptomChosen, &m_debugging, &DebugSession::debug);
    connect(m_programResults, &ProgramResults::symptomChosen, &m_debugging, &DebugSession::debug);
    connect(m_programResults, &ProgramResults::launchChosen, this,
            [this](std::size_t step) { m_debugging.debugLaunch(step); });
    connect(&m_debugging, &DebugSession::failed, this, &PlaygroundPage::showFailure);
    connect(&m_debugging, &DebugSession::activeChanged, this, [this] {
        showPanes();
        m_area->restoreResultsHeight();
        makeRoomForResults();
        markProblems();
        if (m_debugging.isActive()) {
            m_failure->hide();
            m_editor->focusEditor();
        }
    });
    QList<QAction*> needPanes{actions.focusLaunch, actions.focusSteps, actions.focusVerify, actions.focusBuild};
    for (const QAction* action : needPanes + QList(actions.resultTabs.begin(), actions.resultTabs.end()))
        connect(action, &QAction::triggered, &m_debugging, &DebugSession::end);
}

void PlaygroundPage::showPanes() {
    const bool isDebugging = m_debugging.isActive();
    const std::array<std::pair<QWidget*, bool>, 5> panes{{{m_results, !isDebugging && !m_showsProgram},
                                                          {m_programResults, !isDebugging && m_showsProgram},
                                                          {m_forms, !isDebugging},
                                                          {m_debugPane, isDebugging},
                                                          {m_origins, isDebugging}}};
    // Two panes at once would widen their place for good.
    for (const bool isShown : {false, true}) {
        for (const auto& [pane, isWanted] : panes) {
            if (isWanted == isShown)
                pane->setVisible(isShown);
        }
    }
}

void PlaygroundPage::askConsent() {
    std::vector<Choice> choices{{tr("Run once"), [this] { m_program.proceedUnconfined(); }}};
    if (!m_workspace.source().isUntitled()) {
        choices.push_back({tr("Trust this folder"), [this] {
                               m_workspace.setFolderTrusted(true);
                               m_program.proceedUnconfined();
                           }});
    }
    m_isFailureInSettings = false;
    m_failure->present(Tone::Warning,
                       tr("%1 The program would run with your rights, so go on only if you trust its author.")
                           .arg(toQt(m_program.sandboxProblem().value_or(""))),
                       choices);
}

void PlaygroundPage::showSubject() {
    const bool isProgram = m_workspace.runsProgram();
    if (std::exchange(m_showsProgram, isProgram) == isProgram)
        return;
    m_results->profile().shrinkPicture();
    m_programResults->profile().shrinkPicture();
    showPanes();
    m_failure->hide();
    markProblems();
    m_hasHeat = false;
    m_editor->showHeat({});
    isProgram ? showProgramHeat() : showHeat(false);
    makeRoomForResults();
}

ProfileView& PlaygroundPage::profile() const {
    return m_workspace.runsProgram() ? m_programResults->profile() : m_results->profile();
}

void PlaygroundPage::connectProfile() {
    connect(m_programResults, &ProgramResults::roomChanged, this, &PlaygroundPage::makeRoomForResults);
    connect(m_results, &ResultsPane::roomChanged, this, &PlaygroundPage::makeRoomForResults);
    connect(&m_session, &Session::runChanged, this, [this] {
        if (const std::optional<ShownRun>& run = m_session.lastAttempt(); run && run->isLive)
            return;
        makeRoomForResults();
        if (m_results->currentPage() != &m_results->profile() && m_results->roomWanted() == ResultsPane::Room::Usual)
            m_area->restoreResultsHeight();
    });
    connect(&m_session, &Session::profileChanged, this, [this] {
        makeRoomForResults();
        showHeat(true);
    });
    connect(&m_session, &Session::compileChanged, this, [this] {
        if (!m_session.isLastCompileLive()) // The heat guides the very edits that start a live compile.
            showHeat(false);
    });
    connect(m_editor, &EditorPane::heatClicked, this, [this](const SourcePlace& place) {
        m_workspace.runsProgram() ? m_programResults->showPage(&profile()) : m_results->showPage(&profile());
        profile().select(place);
        selectHeat(place);
    });
    connectProfileView(&m_results->profile());
    connectProfileView(&m_programResults->profile());
}

void PlaygroundPage::connectProfileView(ProfileView* view) {
    connect(view, &ProfileView::enlargedChanged, m_area, &WorkArea::setResultsAlone);
    connect(view, &ProfileView::lineSelected, this, [this](const SourcePlace& place) {
        if (const std::optional<SourcePlace> now = selectHeat(place))
            m_editor->reveal(*now);
    });
    connect(view, &ProfileView::placeChosen, this,
            [this](const SourcePlace& place) { goTo(selectHeat(place).value_or(place)); });
}

void PlaygroundPage::connectAssemblyActions(const Actions& actions) {
    connect(actions.showPtx, &QAction::toggled, m_assembly, &QWidget::setVisible);
    const auto on = [this, showPtx = actions.showPtx](const QAction* action, const std::function<void()>& act) {
        connect(action, &QAction::triggered, this, [this, showPtx, act] {
            profile().shrinkPicture();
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
        connect(action, &QAction::triggered, this, [this] { profile().shrinkPicture(); });
    connect(actions.play, &QAction::triggered, m_results, &ResultsPane::playOrPause);
    connect(actions.tune, &QAction::triggered, m_results, &ResultsPane::tune);
    for (int index = 0; QAction * action : actions.resultTabs)
        connect(action, &QAction::triggered, this,
                [this, tab = index++] { focusResults(static_cast<ResultTab>(tab)); });
}

void PlaygroundPage::focusResults(ResultTab tab) {
    if (!m_workspace.runsProgram())
        m_results->focusPage(m_results->pageAt(static_cast<int>(tab)));
    else if (tab == ResultTab::Output)
        m_programResults->focusOutput();
    else if (tab == ResultTab::Profile)
        m_programResults->focusPage(&profile());
    else
        m_programResults->focusProblems();
}

void PlaygroundPage::showFailure(const Error& failure) {
    m_isFailureInSettings = failure.kind() == ErrorKind::BadInput;
    m_failure->present(failure.kind() == ErrorKind::Missing ? Tone::Warning : Tone::Danger, failure.what());
}

void PlaygroundPage::markProblems() {
    if (m_debugging.isActive()) // Their messages would come between the lines that are stepped through.
        return m_editor->mark({});
    // Only nvcc judges a program, because NVRTC refuses some kernels that are right.
    if (m_workspace.runsProgram())
        return m_editor->mark(problemsOf(m_program, !m_program.isOutdated()));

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
    if (m_debugging.isActive()) {
        profile().shrinkPicture();
        m_area->setResultsWide(true);
        return m_area->growResults(48);
    }
    const bool isProgram = m_workspace.runsProgram();
    const bool isInView =
        isProgram ? m_programResults->showsProfile() : m_results->currentPage() == &profile() && profile().hasProfile();
    if (!isInView)
        profile().shrinkPicture();
    // While the results move, the editor is for a moment so tall that it would scroll back.
    const Document* document = m_editor->current();
    const int firstLine = document != nullptr ? document->editor()->firstVisibleLine() : 0;
    const ResultsPane::Room programsRoom = isInView ? ResultsPane::Room::TallAndWide : ResultsPane::Room::Usual;
    const ResultsPane::Room room = isProgram ? programsRoom : m_results->roomWanted();
    m_area->setResultsWide(room == ResultsPane::Room::TallAndWide || (isProgram && m_program.lastRun()));
    if (room != ResultsPane::Room::Usual) {
        layout()->activate(); // The progress strip may have just given up its room.
        m_area->growResults();
    } else if (isProgram && !profile().hasProfile()) {
        m_area->restoreResultsHeight();
    }
    if (document != nullptr)
        document->editor()->setFirstVisibleLine(firstLine);
}

void PlaygroundPage::showHeat(bool isNewProfile) {
    if (m_workspace.runsProgram())
        return;
    const std::optional<ShownRun>& run = m_session.profiledRun();
    const bool isWanted = run && run->profile() != nullptr && m_session.isCurrent(*run);
    // Heat that is there already has followed the edits since, and stays.
    if (std::exchange(m_hasHeat, isWanted) == isWanted && !isNewProfile)
        return;
    m_editor->showHeat(run && isWanted ? heatOf(*run->profile(), run->sourceLines) : std::vector<LineHeat>());
    const std::optional<SourcePlace> selected = selectHeat(m_results->profile().selectedLine());
    if (selected && isNewProfile)
        revealOutcome(*selected);
}

void PlaygroundPage::showProgramHeat() {
    const std::optional<ShownProgram>& run = m_program.lastRun();
    if (!run || !run->profile || m_program.isOutdated())
        return m_editor->showHeat({});
    m_editor->showHeat(heatOf(*run->profile, run->sourceLines));
    if (const std::optional<SourcePlace> selected = selectHeat(profile().selectedLine()))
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

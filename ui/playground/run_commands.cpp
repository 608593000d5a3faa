#include "ui/playground/run_commands.h"

#include "ui/kit/actions.h"
#include "ui/model/program/live_program.h"
#include "ui/model/program/program_session.h"
#include "ui/model/session/debug_session.h"
#include "ui/model/session/live_mode.h"
#include "ui/model/workspace/workspace.h"

namespace kp::ui {

RunCommands::RunCommands(const Actions& actions, Workspace& workspace, Session& session, LiveMode& live,
                         ProgramSession& program, LiveProgram& liveProgram, DebugSession& debugging,
                         SettingsStore& settings)
    : m_actions(actions), m_workspace(workspace), m_session(session), m_live(live), m_program(program),
      m_liveProgram(liveProgram), m_debugging(debugging) {
    connect(actions.run, &QAction::triggered, this, [this] { run(Purpose::Run); });
    connect(actions.check, &QAction::triggered, this, [this] { run(Purpose::Check); });
    connect(actions.profile, &QAction::triggered, this, [this] { run(Purpose::Profile); });
    connect(actions.compile, &QAction::triggered, this, &RunCommands::compile);
    connect(actions.sampleBlocks, &QAction::toggled, &session, &Session::setSamplesLargeGrids);
    connect(actions.stop, &QAction::triggered, this, &RunCommands::stop);

    connect(&workspace, &Workspace::opened, &session, &Session::compile);
    connect(&workspace, &Workspace::opened, this, &RunCommands::showLiveChoice);
    connect(&workspace, &Workspace::subjectChanged, this, &RunCommands::followSubject);
    connect(&workspace, &Workspace::reloaded, this, [this] {
        if (m_live.choice() == LiveChoice::Off && m_session.activity() == Activity::Idle &&
            m_program.activity() == ProgramActivity::Idle)
            compile();
    });
    connect(&session, &Session::activityChanged, this, &RunCommands::offerStop);
    connect(&live, &LiveMode::stateChanged, this, &RunCommands::offerStop);
    connect(&program, &ProgramSession::activityChanged, this, &RunCommands::offerStop);
    connect(&debugging, &DebugSession::activeChanged, this, &RunCommands::offerStop);

    connectLiveChoices(settings);
    offerStop();
}

void RunCommands::compile() {
    m_workspace.lookForMain();
    m_session.compile();
    m_liveProgram.stop();
    m_program.build();
}

void RunCommands::stop() {
    m_live.stop();
    m_liveProgram.stop();
    m_session.stop();
    m_program.stop();
    m_debugging.stop();
}

void RunCommands::run(Purpose purpose) {
    m_workspace.lookForMain();
    if (m_workspace.runsProgram()) {
        m_session.compile(); // For the PTX and the list of kernels.
        m_liveProgram.stop();
        m_program.run(purpose);
    } else {
        m_session.run(purpose);
    }
}

void RunCommands::connectLiveChoices(SettingsStore& settings) {
    m_live.setChoice(settings.values().live);
    for (const auto& named : enumNames(LiveChoice{})) {
        const LiveChoice choice = named.first;
        connect(m_actions.liveChoices.at(static_cast<std::size_t>(choice)), &QAction::triggered, this,
                [this, &settings, choice] {
                    const bool runsHostCode = m_workspace.runsProgram() && choice == LiveChoice::Run;
                    m_liveProgram.setRuns(runsHostCode);
                    if (runsHostCode) // That is for this file alone.
                        return;
                    m_live.setChoice(choice);
                    settings.update([choice](Settings& values) { values.live = choice; });
                });
    }
    showLiveChoice();
}

void RunCommands::showLiveChoice() {
    const LiveChoice choice = m_workspace.runsProgram() ? m_liveProgram.choice() : m_live.choice();
    m_actions.liveChoices.at(static_cast<std::size_t>(choice))->setChecked(true);
}

void RunCommands::followSubject() {
    const bool isProgram = m_workspace.runsProgram();
    if (isProgram && m_session.activity() != Activity::Compiling)
        m_session.stop();
    for (QAction* action : m_actions.kernelActions())
        action->setVisible(!isProgram);
    showLiveChoice();
}

void RunCommands::offerStop() {
    m_actions.stop->setEnabled(m_session.activity() != Activity::Idle || m_live.slowActivity() != Activity::Idle ||
                               m_program.activity() != ProgramActivity::Idle || m_debugging.isActive());
}

} // namespace kp::ui

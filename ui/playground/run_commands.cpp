#include "ui/playground/run_commands.h"

#include "ui/kit/actions.h"
#include "ui/model/session/live_mode.h"
#include "ui/model/workspace/workspace.h"

namespace kp::ui {

RunCommands::RunCommands(const Actions& actions, const Workspace& workspace, Session& session, LiveMode& live,
                         SettingsStore& settings)
    : m_actions(actions), m_session(session), m_live(live) {
    connect(actions.run, &QAction::triggered, &session, &Session::run);
    connect(actions.check, &QAction::triggered, &session, &Session::check);
    connect(actions.profile, &QAction::triggered, &session, &Session::profile);
    connect(actions.compile, &QAction::triggered, &session, &Session::compile);
    connect(actions.sampleBlocks, &QAction::toggled, &session, &Session::setSamplesLargeGrids);
    connect(actions.stop, &QAction::triggered, &live, &LiveMode::stop);
    connect(actions.stop, &QAction::triggered, &session, &Session::stop);

    connect(&workspace, &Workspace::opened, &session, &Session::compile);
    connect(&workspace, &Workspace::reloaded, this, [this] {
        if (m_live.choice() == LiveChoice::Off && m_session.activity() == Activity::Idle)
            m_session.compile();
    });
    connect(&session, &Session::activityChanged, this, &RunCommands::offerStop);
    connect(&live, &LiveMode::stateChanged, this, &RunCommands::offerStop);
    connectLiveChoices(settings);
    offerStop();
}

void RunCommands::connectLiveChoices(SettingsStore& settings) {
    m_live.setChoice(settings.values().live);
    for (const auto& named : enumNames(LiveChoice{})) {
        const LiveChoice choice = named.first;
        QAction* action = m_actions.liveChoices.at(static_cast<std::size_t>(choice));
        action->setChecked(choice == m_live.choice());
        connect(action, &QAction::triggered, this, [this, &settings, choice] {
            m_live.setChoice(choice);
            settings.update([choice](Settings& values) { values.live = choice; });
        });
    }
}

void RunCommands::offerStop() {
    m_actions.stop->setEnabled(m_session.activity() != Activity::Idle || m_live.slowActivity() != Activity::Idle);
}

} // namespace kp::ui

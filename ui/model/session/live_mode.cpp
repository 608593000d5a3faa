#include "ui/model/session/live_mode.h"

#include "ui/kit/qt_text.h"
#include "ui/model/session/machine.h"
#include "ui/model/workspace/workspace.h"

namespace kp::ui {
namespace {

using namespace std::chrono_literals;

/// Longer than the gap between two keys of one word.
constexpr auto pauseBeforeWork = 200ms;
/// A line that is still being written is wrong at nearly every short pause.
constexpr auto pauseBeforeMistakes = 700ms;
constexpr auto patienceWithWork = 500ms;

bool compilesAlike(const Project& one, const Project& other) {
    return one.sourcePath == other.sourcePath && one.build == other.build && one.targets == other.targets;
}

bool launchesAlike(const Project& one, const Project& other) {
    const auto essence = [](const Project& project) {
        Project bare = withoutRateFormulas(project);
        std::erase_if(bare.launches, [](const auto& each) { return each.second == LaunchSetup{}; });
        bare.folder.clear();
        bare.tuning = {};
        return bare;
    };
    return essence(one) == essence(other);
}

/// A half-typed define or register cap is refused before any compile. It belongs in the log, like any other mistake.
BuildResult refusal(const Error& failure) {
    return {.diagnostics = {{.message = failure.what()}}, .log = failure.what()};
}

} // namespace

LiveMode::LiveMode(Workspace& workspace, Machine& machine, Session& session)
    : m_workspace(workspace), m_machine(machine), m_session(session) {
    for (QTimer* timer : {&m_pause, &m_longPause, &m_patience})
        timer->setSingleShot(true);
    connect(&m_pause, &QTimer::timeout, this, &LiveMode::proceed);
    connect(&m_longPause, &QTimer::timeout, this, &LiveMode::showMistakes);
    connect(&m_patience, &QTimer::timeout, this, [this] {
        m_isSlow = true;
        Q_EMIT stateChanged();
    });

    connect(&workspace, &Workspace::opened, this, &LiveMode::reset);
    connect(&workspace, &Workspace::projectChanged, this, &LiveMode::noteProjectChange);
    connect(&workspace, &Workspace::textEdited, this, [this] {
        if (!m_workspace.isBinary()) // Its text is only a listing.
            noteCodeEdit();
    });
    connect(&workspace, &Workspace::documentClosing, this, [this](const Document* document) {
        if (document->isModified())
            noteCodeEdit();
    });
    connect(&workspace, &Workspace::reloaded, this, &LiveMode::storeBuild);
    connect(&machine, &Machine::deviceSelected, this, &LiveMode::noteCodeEdit);
    connect(&machine, &Machine::devicesFound, this, &LiveMode::proceed);
    connect(&machine, &Machine::stoppingWorkers, this, &LiveMode::stop);
    connect(&session, &Session::requested, this, &LiveMode::noteRequest);
    connect(&session, &Session::stopped, this, &LiveMode::stop);
    // Queued, because the session says that it is idle before it has told the views its outcome.
    connect(&session, &Session::activityChanged, this, &LiveMode::proceed, Qt::QueuedConnection);
}

void LiveMode::setChoice(LiveChoice choice) {
    if (std::exchange(m_choice, choice) == choice)
        return;
    stop();
    noteCodeEdit();
}

void LiveMode::compileSoon() {
    if (!m_workspace.isOpen())
        return;
    cancelWork();
    m_isCompileDue = true;
    m_isStoreDue = false;
    m_pause.start(pauseBeforeWork);
    m_longPause.start(pauseBeforeMistakes);
    noteLaunchEdit();
}

void LiveMode::slide(const std::function<void()>& edit) {
    m_isSliding = true;
    edit();
    m_isSliding = false;
    if (m_session.isPlaying())
        return;
    m_isCompileDue = m_isRunDue = true;
    proceed();
}

void LiveMode::storeBuild() {
    if (m_choice == LiveChoice::Off || m_workspace.isBinary())
        return;
    m_isStoreDue = true;
    m_pause.stop();
    proceed();
}

void LiveMode::stop() {
    cancelWork();
    m_pause.stop();
    m_isCompileDue = m_isRunDue = m_isStoreDue = false;
    setObstacle({});
}

bool LiveMode::isSettled() const {
    return m_activity == Activity::Idle && !m_isCompileDue && !m_isRunDue && !m_isStoreDue && !m_heldMistakes;
}

void LiveMode::noteCodeEdit() {
    if (m_choice != LiveChoice::Off)
        compileSoon();
}

void LiveMode::noteLaunchEdit() {
    // A run right after a Check or a Profile would take the place of the report that the user has waited for.
    const bool isReportAwaited =
        m_session.activity() != Activity::Idle && m_askedPurpose.value_or(Purpose::Run) != Purpose::Run;
    if (m_choice != LiveChoice::Run || isReportAwaited || m_isSliding)
        return;
    cancelLaunch();
    m_isCompileDue = m_isRunDue = true; // Mostly a hit, but a stop may have left the build behind the text.
    m_pause.start(pauseBeforeWork);
}

void LiveMode::noteProjectChange() {
    const Project former = std::exchange(m_project, m_workspace.project());
    if (!compilesAlike(former, m_project))
        noteCodeEdit();
    else if (!launchesAlike(former, m_project))
        noteLaunchEdit();
}

/// A draft that is being compiled is of this very text, so it goes on, and the request then finds it in the cache.
void LiveMode::noteRequest(std::optional<Purpose> purpose) {
    m_askedPurpose = purpose;
    m_confirmedOptions = m_workspace.project().build.extraOptions;
    m_heldMistakes.reset();
    m_longPause.stop();
    if (purpose) {
        cancelLaunch();
        m_isRunDue = false;
    }
    m_isCompileDue = m_isRunDue;
    m_isStoreDue = false;
    setObstacle({});
}

void LiveMode::reset() {
    stop();
    m_project = m_workspace.project();
    m_confirmedOptions.clear();
}

void LiveMode::proceed() {
    if (m_pause.isActive() || m_activity != Activity::Idle || !m_machine.knowsDevices())
        return;
    const bool isUserWaiting = m_session.activity() != Activity::Idle;
    if (m_isCompileDue || m_isStoreDue)
        compile();
    else if (m_isRunDue && !isUserWaiting && !m_heldMistakes)
        launch();
}

void LiveMode::compile() {
    BuildInput input = m_workspace.buildInput();
    input.isDraft = !std::exchange(m_isStoreDue, false);
    m_isCompileDue = false;
    if (const std::optional<std::string> option = unconfirmedOption()) {
        m_isRunDue = false;
        return setObstacle(tr("Press Compile to use the option %1").arg(toQt(*option)));
    }
    setObstacle({});
    m_machine.compile(
        input, m_request.renew(),
        [this, input](BuildResult result) {
            finishCompile({std::move(result), input});
        },
        [this, input](const Error& failure) {
            finishCompile({refusal(failure), input});
        });
    setActivity(Activity::Compiling);
}

void LiveMode::finishCompile(Outcome outcome) {
    setActivity(Activity::Idle);
    m_heldMistakes.reset();
    if (!outcome.result.build && m_longPause.isActive())
        m_heldMistakes = std::move(outcome);
    else
        m_session.adoptLiveCompile(std::move(outcome.result), std::move(outcome.input));
    proceed();
}

void LiveMode::showMistakes() {
    if (std::optional<Outcome> held = std::exchange(m_heldMistakes, std::nullopt))
        finishCompile(std::move(*held));
}

void LiveMode::launch() {
    m_isRunDue = false;
    if (m_workspace.runsProgram() || m_session.isOutdated() || m_session.kernel() == nullptr || unconfirmedOption())
        return;
    try {
        ShownRun run = m_session.prepare(m_workspace.project(), Purpose::Run);
        run.isLive = true;
        setObstacle({});
        if (wouldRepeatLastRun(run))
            return;
        m_session.releaseBuffers();
        m_machine.execute(
            run, m_request.renew(), std::make_shared<std::atomic<double>>(), [](const ShownRun& /*checked*/) {},
            [this](ShownRun done) { finishLaunch(std::move(done)); },
            [this](const Error& failure) {
                cancelLaunch();
                setObstacle(tr("Not run. %1").arg(failure.what()));
            });
        setActivity(Activity::Running);
    } catch (const Error& failure) {
        setObstacle(tr("Not run. %1").arg(failure.what()));
    }
}

void LiveMode::finishLaunch(ShownRun run) {
    if (!run.hasBuffers)
        m_machine.warmDevice();
    setActivity(Activity::Idle);
    m_session.adoptLiveRun(std::move(run));
    proceed();
}

bool LiveMode::wouldRepeatLastRun(const ShownRun& run) const {
    const std::optional<ShownRun>& last = m_session.lastAttempt();
    return last && last->purpose != Purpose::Play && m_session.hasBuffers() && last->build->id == run.build->id &&
           last->device.id == run.device.id && launchesAlike(last->input.project, run.input.project);
}

/// Such an option can write a file or start a program, and half of it may name quite another than the whole.
std::optional<std::string> LiveMode::unconfirmedOption() const {
    for (const std::string& option : optionsNeedingConsent(m_workspace.project())) {
        if (std::find(m_confirmedOptions.begin(), m_confirmedOptions.end(), option) == m_confirmedOptions.end())
            return option;
    }
    return std::nullopt;
}

void LiveMode::cancelLaunch() {
    if (m_activity != Activity::Running)
        return;
    m_request.cancel();
    m_machine.warmDevice();
    setActivity(Activity::Idle);
}

void LiveMode::cancelWork() {
    cancelLaunch();
    m_request.cancel();
    m_heldMistakes.reset();
    setActivity(Activity::Idle);
}

void LiveMode::setActivity(Activity activity) {
    m_activity = activity;
    if (activity == Activity::Idle)
        m_patience.stop();
    else
        m_patience.start(patienceWithWork);
    if (std::exchange(m_isSlow, false))
        Q_EMIT stateChanged();
}

void LiveMode::setObstacle(const QString& obstacle) {
    if (std::exchange(m_obstacle, obstacle) != obstacle)
        Q_EMIT stateChanged();
}

} // namespace kp::ui

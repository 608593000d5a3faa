#include "ui/model/program/program_session.h"

#include "core/base/user_folders.h"
#include "core/program/confinement.h"
#include "core/remote/remote_devices.h"
#include "ui/model/session/machine.h"
#include "ui/model/workspace/settings.h"
#include "ui/model/workspace/workspace.h"

namespace kp::ui {
namespace {

bool hasError(std::span<const Diagnostic> diagnostics) {
    return std::ranges::count(diagnostics, Severity::Error, &Diagnostic::severity) > 0;
}

/// Runs on the queue's thread.
ShownProgram performProgram(const Environment& environment, ShownProgram program, ProgramFeed& feed,
                            const std::stop_token& stop) {
    const ProgramRequest& request = program.request;
    static_cast<ProgramRun&>(program) =
        runProgramInWorker(environment, request, *program.input, feed.sink(stop), feed.events(), stop);
    program.sourceLines = readNamedLines(program.findings, program.hints, program.profile ? &*program.profile : nullptr,
                                         program.lines.value_or(LineCoverage()).notRun, request.sources.unsavedFiles);
    return program;
}

} // namespace

bool runsProgramAlike(const Project& one, const Project& other) {
    return one.sourcePath == other.sourcePath && one.build == other.build && one.targets == other.targets &&
           one.program.arguments == other.program.arguments && one.program.otherSources == other.program.otherSources;
}

ProgramSession::ProgramSession(Workspace& workspace, Machine& machine, const SettingsStore& settings)
    : m_workspace(workspace), m_machine(machine), m_settings(settings), m_sandboxProblem(whyNoSandbox()) {
    m_newsTimer.setInterval(std::chrono::milliseconds(25));
    connect(&m_newsTimer, &QTimer::timeout, this, &ProgramSession::takeNews);
    connect(&workspace, &Workspace::opened, this, &ProgramSession::reset);
    connect(&workspace, &Workspace::textEdited, this, &ProgramSession::noteChange);
    connect(&workspace, &Workspace::projectChanged, this, [this] {
        if (!runsProgramAlike(std::exchange(m_project, m_workspace.project()), m_workspace.project()))
            noteChange();
    });
    connect(&workspace, &Workspace::subjectChanged, this, [this] {
        if (!m_workspace.runsProgram())
            stop();
    });
    connect(&machine, &Machine::stoppingWorkers, this, &ProgramSession::stop);
    connect(&machine, &Machine::devicesFound, this, [this] {
        if (m_awaitsDevices)
            start(Goal(m_goal));
    });
}

void ProgramSession::proceedUnconfined() {
    if (std::optional<Goal> goal = std::exchange(m_goalAwaitingConsent, std::nullopt)) {
        goal->mayBeUnconfined = true;
        start(*goal);
    }
}

void ProgramSession::stop() {
    if (m_activity == ProgramActivity::Idle)
        return;
    takeNews();
    m_request.cancel();
    cancel();
}

bool ProgramSession::takesInput() const {
    return m_activity == ProgramActivity::Running && m_run && !m_run->input->hasEnded();
}

void ProgramSession::type(const std::string& text) {
    takeNews(); // The prompt comes before its answer.
    if (!m_run || !takesInput())
        return;
    m_run->input->add(text);
    Q_EMIT said({Voice::Input, text});
}

void ProgramSession::endInput() {
    if (!m_run || !takesInput())
        return;
    m_run->input->end();
    Q_EMIT activityChanged();
}

bool ProgramSession::hasBuildFailed() const {
    return hasError(m_diagnostics);
}

void ProgramSession::start(const Goal& goal) {
    if (!m_workspace.runsProgram() || !m_workspace.optionsAwaitingConsent().empty())
        return;
    if (goal.task == Task::Record && (!m_run || isOutdated() || m_run->launchAt(goal.step) == nullptr))
        return;
    m_goalAwaitingConsent.reset();
    if (goal.task != Task::Build && m_sandboxProblem && !m_workspace.isFolderTrusted() && !goal.mayBeUnconfined) {
        m_goalAwaitingConsent = goal;
        Q_EMIT consentNeeded();
        return;
    }

    // A build of this very text goes on, and the run then finds it in the cache.
    if (!m_job || m_goal.task != Task::Build || m_goal.isLive || m_job->revision != m_revision)
        m_request.renew();
    cancel();
    m_goal = goal;
    m_awaitsDevices = !m_machine.knowsDevices();
    setActivity(goal.task == Task::Record ? ProgramActivity::Recording : ProgramActivity::Building);
    if (m_awaitsDevices)
        return;
    try {
        auto job = std::make_shared<Job>();
        job->program = prepare(goal);
        job->revision = m_revision;
        send(job);
    } catch (const Error& failure) {
        fail(failure);
    }
}

ShownProgram ProgramSession::prepare(const Goal& goal) const {
    ShownProgram program;
    if (goal.task == Task::Record) {
        const ShownProgram& shown = m_run.value();
        program.request = shown.request;
        program.request.simulation = {};
        program.request.record = {.launch = shown.launchAt(goal.step)->number,
                                  .folder = dataFolder() / "launches" / shown.request.sources.files.front().stem(),
                                  .endsProgram = true};
        program.input = shown.input;
    } else {
        program = prepareProgram(m_workspace, m_machine, m_settings.values().gpuModel, goal.purpose);
        program.isLive = goal.isLive;
        program.request.sources.usesCache = !goal.isLive;
        program.request.onlyBuilds = goal.task == Task::Build;
    }
    if (goal.task == Task::Run)
        program.request.arguments =
            concerning("Arguments", [&] { return splitCommand(m_workspace.project().program.arguments); });
    if (goal.task != Task::Build)
        program.setConfined(!m_workspace.isFolderTrusted() && !goal.mayBeUnconfined);
    return program;
}

void ProgramSession::send(const std::shared_ptr<Job>& job) {
    m_job = job;
    m_newsTimer.start();
    m_queue.post(
        m_request.token(),
        [job, program = job->program, environment = m_machine.environment(), stop = m_request.token()] {
            return performProgram(environment, program, job->feed, stop);
        },
        [this, job](ShownProgram outcome) {
            if (job == m_job)
                finish(std::move(outcome));
        },
        [this, job](const Error& failure) {
            if (job == m_job)
                fail(failure);
        });
}

void ProgramSession::takeNews() {
    const std::shared_ptr<Job> job = m_job;
    if (!job)
        return;
    ProgramFeed::Batch news = job->feed.take();
    m_launch = std::move(news.launch);
    std::ranges::copy(news.diagnostics, std::back_inserter(job->diagnostics));
    if (m_goal.task != Task::Run || !news.hasStarted)
        return;

    const bool isFirst = !std::exchange(job->hasStarted, true);
    if (isFirst) {
        m_run = job->program;
        m_runRevision = job->revision;
        Q_EMIT runStarted();
        Q_EMIT outdatedChanged();
        setActivity(ProgramActivity::Running);
    }
    if (isFirst || !news.diagnostics.empty()) {
        m_diagnostics = job->diagnostics;
        Q_EMIT diagnosticsChanged();
    }
    for (const Utterance& each : news.transcript)
        Q_EMIT said(each);
    if (m_run && !news.findings.empty())
        m_run->findings = std::move(news.findings);
    if (m_run && !news.steps.empty()) {
        for (ProgramStep& step : news.steps) {
            m_run->launchCount += std::holds_alternative<ProgramLaunch>(step) ? 1 : 0;
            m_run->steps.push_back(std::move(step));
        }
        Q_EMIT stepsChanged();
    }
}

void ProgramSession::finish(ShownProgram outcome) {
    takeNews();
    const std::shared_ptr<Job> job = m_job;
    if (m_goal.task == Task::Record) {
        cancel();
        return finishRecording(outcome, job->diagnostics);
    }
    if (job->hasStarted) {
        m_run = std::move(outcome);
        Q_EMIT stepsChanged();
        return cancel();
    }
    m_diagnostics = job->diagnostics;
    cancel();
    Q_EMIT diagnosticsChanged();
    if (hasBuildFailed() && !m_goal.isLive)
        Q_EMIT buildFailed();
}

void ProgramSession::finishRecording(const ProgramRun& outcome, std::span<const Diagnostic> diagnostics) {
    const ProgramLaunch picked = *m_run.value().launchAt(m_goal.step);
    if (!outcome.recordedProject) {
        const std::string cause = !outcome.findings.empty() ? outcome.findings.back().message
                                  : hasError(diagnostics)   ? diagnostics.back().message
                                                            : "This time the program ended before it.";
        Q_EMIT failed(systemFailure("Launch {} was not recorded. {}", picked.number, cause));
        return;
    }
    ProgramLaunch made = picked;
    for (const ProgramStep& step : outcome.steps) {
        if (const auto* launch = std::get_if<ProgramLaunch>(&step);
            launch != nullptr && launch->number == picked.number)
            made = *launch;
    }
    Q_EMIT recorded(*outcome.recordedProject, made,
                    made.kernel == picked.kernel && made.grid == picked.grid && made.block == picked.block);
}

/// The queue lists the files only once the program, which may have been stopped, is gone.
void ProgramSession::endRun() {
    ShownProgram& run = m_run.value();
    run.input->end();
    if (run.scratch) {
        m_queue.post(
            {}, [scratch = run.scratch] { return listWrittenFiles(*scratch); },
            [this, scratch = run.scratch](std::vector<WrittenFile> files) {
                if (!m_run || m_run->scratch != scratch)
                    return;
                m_run->files = std::move(files);
                Q_EMIT filesListed();
            });
    }
    Q_EMIT runEnded();
}

/// Leaves the job in hand, whose work only m_request stops.
void ProgramSession::cancel() {
    const bool wasRunning = m_activity == ProgramActivity::Running;
    m_job.reset();
    m_launch.reset();
    m_awaitsDevices = false;
    m_newsTimer.stop();
    setActivity(ProgramActivity::Idle);
    if (wasRunning)
        endRun();
}

void ProgramSession::fail(const Error& failure) {
    stop();
    if (!m_goal.isLive || m_goal.task != Task::Build) // A half-typed setting says so itself.
        Q_EMIT failed(failure);
}

void ProgramSession::noteChange() {
    const bool wasOutdated = isOutdated();
    ++m_revision;
    m_goalAwaitingConsent.reset();
    if (m_goal.task == Task::Build && m_goal.isLive)
        stop();
    if (isOutdated() != wasOutdated)
        Q_EMIT outdatedChanged();
}

void ProgramSession::reset() {
    stop();
    m_goal = {};
    m_goalAwaitingConsent.reset();
    m_project = m_workspace.project();
    m_diagnostics.clear();
    m_run.reset();
    Q_EMIT runStarted();
    Q_EMIT outdatedChanged();
    Q_EMIT diagnosticsChanged();
}

void ProgramSession::setActivity(ProgramActivity activity) {
    if (std::exchange(m_activity, activity) != activity)
        Q_EMIT activityChanged();
}

} // namespace kp::ui

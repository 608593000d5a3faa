#pragma once

#include "ui/kit/task_queue.h"
#include "ui/model/program/program_feed.h"
#include "ui/model/program/shown_program.h"

#include <QTimer>

namespace kp::ui {

class SettingsStore;

enum class ProgramActivity { Idle, Building, Running, Recording };

/// Builds and runs the workspace's whole program, and holds the latest outcome. A new request cancels the one in hand.
/// Host code runs only for run(), runLive() and record(), and unconfined only with the user's consent.
class ProgramSession : public QObject {
    Q_OBJECT

public:
    ProgramSession(Workspace& workspace, Machine& machine, const SettingsStore& settings);

    /// Compiles the program for its diagnostics. A draft's build is not cached.
    void build() { start({.task = Task::Build}); }
    void buildDraft() { start({.task = Task::Build, .isLive = true}); }
    void run(Purpose purpose) { start({.task = Task::Run, .purpose = purpose}); }
    void runLive() { start({.task = Task::Run, .isLive = true}); }
    /// Runs lastRun() again, with the input that it was given, to save the launch at this index of its steps.
    void record(std::size_t step) { start({.task = Task::Record, .step = step}); }
    /// Carries out the request that consentNeeded() was emitted for, with the user's rights.
    void proceedUnconfined();
    void stop();

    bool takesInput() const;
    void type(const std::string& text);
    void endInput();

    /// Why programs cannot be confined, if they cannot. It starts as what this machine says.
    const std::optional<std::string>& sandboxProblem() const { return m_sandboxProblem; }
    void setSandboxProblem(std::optional<std::string> problem) { m_sandboxProblem = std::move(problem); }

    ProgramActivity activity() const { return m_activity; }
    /// Of the latest request: whether an edit made it, and whether it was to run host code.
    bool isLive() const { return m_goal.isLive; }
    bool isBuildAlone() const { return m_goal.task == Task::Build; }
    const std::optional<LaunchInHand>& launchInHand() const { return m_launch; }

    /// Of the latest build, and of the run that followed it.
    const std::vector<Diagnostic>& diagnostics() const { return m_diagnostics; }
    bool hasBuildFailed() const;
    /// The last that started, so that a typing mistake leaves its output in view.
    const std::optional<ShownProgram>& lastRun() const { return m_run; }
    /// Whether a text or a setting has changed since lastRun() was asked for.
    bool isOutdated() const { return m_run && m_runRevision != m_revision; }

Q_SIGNALS:
    void activityChanged();
    void diagnosticsChanged();
    /// The build that the user asked for has failed.
    void buildFailed();
    /// lastRun() is another, or has been cleared.
    void runStarted();
    void said(const kp::ui::Utterance& utterance);
    void stepsChanged();
    /// By itself or not.
    void runEnded();
    void filesListed();
    void outdatedChanged();
    /// `isSame` is false where the program made another launch in the place of the one that was picked.
    void recorded(const std::filesystem::path& project, const kp::ProgramLaunch& launch, bool isSame);
    /// The program is not trusted, and cannot be confined.
    void consentNeeded();
    void failed(const kp::Error& failure);

private:
    enum class Task { Build, Run, Record };

    struct Goal {
        Task task = Task::Build;
        Purpose purpose = Purpose::Run;
        bool isLive = false;
        std::size_t step = 0;
        bool mayBeUnconfined = false;
    };

    struct Job {
        ShownProgram program;
        ProgramFeed feed;
        std::uint64_t revision = 0;
        std::vector<Diagnostic> diagnostics;
        bool hasStarted = false;
    };

    void start(const Goal& goal);
    ShownProgram prepare(const Goal& goal) const;
    void send(const std::shared_ptr<Job>& job);
    void takeNews();
    void finish(ShownProgram outcome);
    void finishRecording(const ProgramRun& outcome, std::span<const Diagnostic> diagnostics);
    void endRun();
    void cancel();
    void fail(const Error& failure);
    void noteChange();
    void reset();
    void setActivity(ProgramActivity activity);

    Workspace& m_workspace;
    Machine& m_machine;
    const SettingsStore& m_settings;
    std::optional<std::string> m_sandboxProblem;

    Goal m_goal;
    std::optional<Goal> m_goalAwaitingConsent;
    bool m_awaitsDevices = false;
    ProgramActivity m_activity = ProgramActivity::Idle;
    std::shared_ptr<Job> m_job; ///< Null while idle. The queue's thread uses only its feed.
    std::optional<LaunchInHand> m_launch;

    std::vector<Diagnostic> m_diagnostics;
    std::optional<ShownProgram> m_run;
    Project m_project; ///< As it was at the last change.
    std::uint64_t m_revision = 0;
    std::uint64_t m_runRevision = 0;

    QTimer m_newsTimer;
    TaskQueue m_queue;
    LatestRequest m_request; ///< After the queue, so that the work is stopped before the queue waits for it.
};

/// Whether the two give a program the same build and the same arguments.
bool runsProgramAlike(const Project& one, const Project& other);

} // namespace kp::ui

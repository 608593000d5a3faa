#pragma once

#include "ui/kit/task_queue.h"
#include "ui/model/session/shown_run.h"

#include "ui/model/session/worker_buffers.h"
#include <QElapsedTimer>
#include <QTimer>
#include <atomic>

namespace kp::ui {

class Machine;
class Workspace;

enum class Activity { Idle, Compiling, Running, Measuring, Tuning };

/// Takes the workspace through compile, launch and timing, and holds the latest outcome of each.
/// A new request cancels the one in hand. Requests are the user's: LiveMode works beside them, and hands in outcomes.
class Session : public QObject {
    Q_OBJECT

public:
    Session(Workspace& workspace, Machine& machine);

    void compile();
    void run(Purpose purpose = Purpose::Run);
    void check();
    void profile();
    void stop();

    /// Launches again and again, each time on what the last left and with the latest settings, until pause().
    /// After a pause it goes on from there.
    void play();
    /// Lets the frame in hand end, so that its buffers stay.
    void pause() { m_isPlaying = false; }
    bool isPlaying() const { return m_isPlaying; }

    /// Hands the device to a sweep, until endTuning(), stop() or another request. Nothing where it cannot begin.
    std::optional<std::stop_token> beginTuning();
    void endTuning() { setActivity(Activity::Idle); }

    /// Whether a GPU has reported a misdeed without its line, which findLine() then looks for by repeating that
    /// launch on the simulator.
    bool canFindLine() const;
    void findLine();

    /// How many blocks to offer in place of the whole simulation in hand or, when idle, of one that timed out.
    /// 0 where a sample would not help. sample() repeats that launch with them.
    std::uint64_t offeredSample() const;
    void sample();
    /// Whether check() and profile() start with a sample.
    void setSamplesLargeGrids(bool samples) { m_samplesLargeGrids = samples; }
    /// Whether a run on a GPU goes on to read its counters.
    void setReadsCounters(bool reads) { m_readsCounters = reads; }

    /// Of the user's own request. Live work leaves it Idle.
    Activity activity() const { return m_activity; }
    const std::optional<BuildResult>& lastCompile() const { return m_lastCompile; }
    /// Whether an edit started lastCompile(), not the user, so that no view may draw attention to it.
    bool isLastCompileLive() const { return m_isLastCompileLive; }
    /// The last that succeeded, so that a typing mistake does not take the launch form away. May be null.
    const std::shared_ptr<const Build>& build() const { return m_build; }
    /// What gave build().
    const BuildInput& builtInput() const { return m_builtInput; }
    /// The different build of this file that build() took the place of. May be null.
    const std::shared_ptr<const Build>& previousBuild() const { return m_previousBuild; }
    /// Whether build() is that of an earlier text, because the latest does not compile.
    bool isOutdated() const { return m_build && m_lastCompile && !m_lastCompile->build; }
    /// The project's kernel in build(), or else its first; null where it has none.
    const Kernel* kernel() const;
    /// A live run with a finding does not take its place, so that a half-typed kernel leaves the results in view.
    const std::optional<ShownRun>& lastRun() const { return m_run; }
    /// Such a live run where one came after lastRun(), or else lastRun(). findings() are its findings.
    const std::optional<ShownRun>& lastAttempt() const { return m_failedLiveRun ? m_failedLiveRun : m_run; }
    /// The last that was made for a profile. It outlasts other runs.
    const std::optional<ShownRun>& profiledRun() const { return m_profiledRun; }
    /// False once another text has been compiled.
    bool isCurrent(const ShownRun& run) const;
    /// The launch that has no outcome yet, and the share of its blocks that the simulator has ended.
    const std::optional<ShownRun>& runInHand() const { return m_runInHand; }
    double progress() const { return m_progress->load(); }
    std::vector<Finding> findings() const;
    /// The same, but none once another text has been compiled, since their lines may have moved.
    std::vector<Finding> currentFindings() const;

    /// A launch of build() with these settings, ready to perform. Throws Error, and SetupError for a mistake in the
    /// form.
    ShownRun prepare(const Project& project, Purpose purpose, const Frame& frame = {}) const;
    /// These three are for LiveMode.
    void adoptLiveCompile(BuildResult result, BuildInput input);
    void releaseBuffers() { m_buffers.release(); }
    void adoptLiveRun(ShownRun run);
    /// For RunPredictor: takes the prediction of lastRun(), or its absence, from this copy of it.
    void adoptPrediction(const ShownRun& run);
    /// Whether the worker still holds lastRun()'s buffers.
    bool hasBuffers() const { return m_buffers.areHeld(); }
    BufferSource& buffers() { return m_buffers; }

Q_SIGNALS:
    /// Comes before any of the request's work is queued. A compile alone has no purpose.
    void requested(std::optional<kp::ui::Purpose> purpose);
    void activityChanged();
    /// The project may now name another of the build's kernels.
    void kernelChanged();
    /// Each of these four also comes when its outcome is cleared.
    void compileChanged();
    void runChanged();
    void timingChanged();
    void profileChanged();
    void predictionChanged();
    /// lastRun() is a later frame, whose buffers differ in their values alone.
    void frameChanged();
    /// A run has all the outcome that it will have.
    void runEnded(const kp::ui::ShownRun& run);
    /// Not for a compile error or a kernel's fault, which are outcomes.
    void failed(const kp::Error& failure);
    void setupRefused(const kp::SetupError& mistake);
    void consentNeeded();
    void stopped();

private:
    struct Goal {
        std::optional<Purpose> launch; ///< Nothing for a compile alone.
    };

    bool mayStart();
    void start(Goal goal);
    void finishCompile(BuildResult result, BuildInput input, Goal goal);
    void keepCompile(BuildResult result, BuildInput input, bool isLive);
    void repeat(ShownRun run);
    void launch(const ShownRun& run);
    void sendToDevice(const ShownRun& run);
    void finishLaunch(ShownRun run);
    void finishFrame(ShownRun run);
    void playNextFrame();
    void finishRun(ShownRun run);
    void cancel();
    void fail(const Error& failure);
    void reset();
    void setActivity(Activity activity);

    Workspace& m_workspace;
    Machine& m_machine;
    Activity m_activity = Activity::Idle;
    std::optional<Goal> m_goalAwaitingDevices;
    std::optional<BuildResult> m_lastCompile;
    std::shared_ptr<const Build> m_build;
    BuildInput m_builtInput;
    std::shared_ptr<const Build> m_previousBuild;
    bool m_isLastCompileLive = false;
    std::optional<ShownRun> m_run;
    std::optional<ShownRun> m_failedLiveRun;
    std::optional<ShownRun> m_runInHand;
    std::optional<ShownRun> m_profiledRun;
    /// Each launch has its own, which the device's thread writes.
    std::shared_ptr<std::atomic<double>> m_progress = std::make_shared<std::atomic<double>>();
    bool m_samplesLargeGrids = false;
    bool m_readsCounters = false;
    LatestRequest m_request;
    WorkerBuffers m_buffers;
    bool m_isPlaying = false;
    QTimer m_nextFrame;
    QElapsedTimer m_sinceFrame;
};

} // namespace kp::ui

#pragma once

#include "core/debug/debugger.h"
#include "ui/kit/task_queue.h"

#include <variant>

namespace kp::ui {

class CodeView;

class Machine;
class ProgramSession;
class Session;
class Workspace;

struct PrintedLine {
    std::string text;
    std::size_t earlier = 0; ///< How many equal lines come before it.

    /// That at the cursor; nothing where there is none.
    static std::optional<PrintedLine> in(const CodeView& output);
};

/// Where debugging starts. Without one, at the first breakpoint or else at the first thread's first line.
using Symptom = std::variant<std::monostate, debug::Debugger::Element, PrintedLine, Finding>;

/// Drives a Debugger on a thread of its own, and holds what it shows. An edit or a run ends the debugging.
class DebugSession : public QObject {
    Q_OBJECT

public:
    DebugSession(Workspace& workspace, Session& session, ProgramSession& program, Machine& machine);

    /// Debugs the kernel as it is now, or the program's first launch with a finding, or else its first.
    void start();
    /// Of the kernel's last run, or a finding or a printed line of the program's.
    void debug(const Symptom& symptom);
    /// Has the program record the launch at this index of its steps. followRecording() must hear what became of that.
    void debugLaunch(std::size_t step, const Symptom& symptom = {});
    void followRecording(bool isOpened);
    /// Gives up the move in hand, or else ends.
    void stop();
    void end();

    void step(debug::StepKind kind, debug::Direction direction);
    void run(debug::Direction direction);
    void goToThread(const ThreadId& thread);
    void goToStop(std::size_t index);
    void follow(const debug::LineValue& value);
    void goToRacer(bool isOther);

    /// Asked whenever a move needs them, since they follow the editor's lines.
    void setBreakpointSource(std::function<std::vector<debug::Breakpoint>()> source) {
        m_breakpoints = std::move(source);
    }
    void watch(const std::string& element);
    void unwatch(std::size_t index);
    const std::vector<debug::Watchpoint>& watchpoints() const { return m_watchpoints; }

    bool isActive() const { return m_debugger != nullptr; }
    bool isBusy() const { return m_movesInHand > 0; }
    /// Null until the first move has ended.
    const std::shared_ptr<const debug::DebugView>& view() const { return m_shown.view; }
    /// What the last move found, or why it failed.
    const std::string& remark() const { return m_shown.remark; }
    bool hasMoveFailed() const { return m_shown.hasFailed; }
    /// The two threads of the race that debugging started from, each at its access; otherwise empty.
    const std::vector<debug::DebugView>& racers() const { return m_racers; }

Q_SIGNALS:
    void activeChanged();
    void busyChanged();
    void moved();
    void watchpointsChanged();
    /// It could not start.
    void failed(const kp::Error& failure);

private:
    using Move = std::function<std::string(debug::Debugger&, const std::stop_token&)>;
    struct Shown {
        std::shared_ptr<const debug::DebugView> view;
        std::string remark;
        bool hasFailed = false;
    };
    enum class Awaited { Nothing, Build, ProgramRun, Recording };

    void await(Awaited awaited, const Symptom& symptom);
    void takeUpBuild();
    void takeUpProgram();
    void open(const RunRequest& run, const Symptom& symptom);
    void goTo(const Symptom& symptom);
    void move(Move work);
    void failMove(const Error& failure);
    void countMoves(int added);

    Workspace& m_workspace;
    Session& m_session;
    ProgramSession& m_program;
    Machine& m_machine;
    std::function<std::vector<debug::Breakpoint>()> m_breakpoints;
    std::vector<debug::Watchpoint> m_watchpoints;
    Awaited m_awaited = Awaited::Nothing;
    Symptom m_symptom;
    bool m_isEditedSinceRun = false;
    std::shared_ptr<std::optional<debug::Debugger>> m_debugger; ///< Only the queue's thread looks inside.
    Shown m_shown;
    std::vector<debug::DebugView> m_racers;
    int m_movesInHand = 0;
    std::optional<std::size_t> m_wantedStop; ///< The slider's latest, while a move is in hand.
    TaskQueue m_queue;
    LatestRequest m_request; ///< After the queue, so that the work is stopped before the queue waits for it.
};

} // namespace kp::ui

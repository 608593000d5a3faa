#pragma once

#include "core/debug/debug_view.h"
#include "core/expr/expression.h"

namespace kp::debug {

struct Breakpoint {
    SourceLine place;
    std::string condition; ///< An expression of variables and indices; empty for none.
};

struct Watchpoint {
    std::string name;
    Spot spot;
};

struct StopRequests {
    std::vector<Breakpoint> breakpoints;
    std::vector<Watchpoint> watchpoints;
};

/// One line of a thread's path.
struct PathStep {
    SourceLine place;
    std::string function;
    std::uint32_t depth = 0;
    std::vector<LineValue> values;
};

/// Gives the run the -G build that a Debugger needs, unless it has one.
void buildForDebugging(BuildFlow& builds, RunRequest& run, const std::stop_token& stop);

/// Stands at the end of one line of one thread of a run, and moves from there, in either direction.
///
/// A move may repeat the run on the simulator, so each blocks. It throws Error for a stop and for bad input, and then
/// stays where it was. It gives a sentence on what it found, which is empty where the new place says it all.
class Debugger {
public:
    /// The run must be planned. The debugger stands nowhere until its first move has succeeded.
    Debugger(const RunRequest& run, const std::stop_token& stop);

    bool hasPlace() const { return m_path != nullptr; }
    // These two need a place.
    DebugView view() const;
    void forEachStep(const std::function<void(const PathStep&)>& visit) const;

    // The moves that start from a symptom. Each leaves the debugger where it was if there is nothing to go to.

    /// To the line that wrote a value of a buffer last. `part` is a lane of its ElementType.
    std::string goToElement(std::size_t buffer, std::uint64_t element, std::optional<std::size_t> part,
                            const std::stop_token& stop);
    /// Where the line has set a NaN or an infinity, back along such values to the line that made the first.
    std::string followNotFinite(const std::stop_token& stop);
    /// To its own thread and line, or to the other ones.
    std::string goToFinding(const Finding& finding, bool isOther, const std::stop_token& stop);
    /// `earlier` equal lines come before it in the output.
    std::string goToOutput(std::string_view line, std::size_t earlier, const std::stop_token& stop);
    /// To the same line where the thread runs it, and else to the same moment. The first move goes to its start.
    std::string goToThread(const ThreadId& thread, const std::stop_token& stop);

    // The others need a place.

    void goToStop(std::size_t index);
    /// To where a value that this line read, or a cell of shared memory, came from.
    std::string follow(const LineValue& value, const std::stop_token& stop);
    std::string step(StepKind kind, Direction direction);
    /// To the nearest breakpoint in this thread, or write to a watched spot in this block. After those it goes on
    /// through the other threads, blocks and launches, in their order.
    std::string run(const StopRequests& requests, Direction direction, const std::stop_token& stop);

    struct Element {
        std::size_t buffer = 0;
        std::uint64_t index = 0;
        std::optional<std::size_t> part;
    };
    /// Reads "out[57]" or "c[3, 17].re".
    Element parseElement(std::string_view text) const;
    /// Of an element of a buffer or of a shared array. It needs a place.
    Watchpoint parseWatchpoint(std::string_view text) const;

private:
    struct Hit;

    BlockId blockId() const { return {m_trace->launch, sim::linearOf(m_trace->block, m_trace->geometry.grid)}; }
    ThreadState state() const { return {*m_trace, *m_path, m_stop, buffers()}; }
    std::span<const BufferSpec> buffers() const { return m_replay.plan().buffers; }
    Spot spotOf(const Element& element, std::uint64_t launch) const;

    std::shared_ptr<const BlockTrace> traceOf(BlockId block, const std::stop_token& stop);
    std::shared_ptr<const BlockTrace> traceOf(const ThreadId& thread, const std::stop_token& stop);
    void land(std::shared_ptr<const BlockTrace> trace, unsigned thread, Tick tick);
    /// False where that block's -G build does not write there.
    bool landOnLastWrite(BlockId block, const Spot& spot, const std::stop_token& stop);
    std::string describeStart(MemoryId memory) const;

    // In breakpoints.cpp.
    std::optional<Hit> hitInBlock(const BlockTrace& trace, const StopRequests& requests, Direction direction,
                                  bool isPresent) const;
    std::optional<BlockId> nextCandidate(BlockId from, std::span<const Breakpoint> breakpoints, Direction direction,
                                         const std::stop_token& stop);

    Replay m_replay;
    std::vector<NamedText> m_sources; ///< For each buffer, how it got its first values.
    std::vector<std::string> m_notes;
    std::shared_ptr<const BlockTrace> m_trace;
    std::shared_ptr<const BlockTrace> m_formerTrace; ///< So that the two threads of a race can be shown in turn.
    std::unique_ptr<ThreadPath> m_path;
    std::size_t m_stop = 0;
};

} // namespace kp::debug

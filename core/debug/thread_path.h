#pragma once

#include "core/debug/block_trace.h"
#include "core/debug/replay.h"

namespace kp::debug {

/// One go of a thread at a line of the user's, with the library code that it calls. A call of the user's own function
/// ends it, and the rest of the line is another. The debugger stands at the end of a stop.
struct Stop {
    Tick begin = 0;
    Tick end = 0;
    sim::Site site = 0;
    std::uint32_t scope = 0; ///< The innermost that it reaches.
    std::uint32_t depth = 0; ///< Of calls, inlined or not.
    std::uint32_t frame = 0; ///< Where its function's variables start in the thread's local memory.
    LaneMask lanes = 0;      ///< Those of the warp that took any part.
    bool isBarrier = false;
    std::size_t visit = 0; ///< The first stop of this go at the line.
    std::optional<std::size_t> caller;
};

enum class StepKind { Into, Over, Out, Barrier };

/// The lines that one thread went through.
class ThreadPath {
public:
    ThreadPath(const BlockTrace& trace, unsigned thread);

    unsigned thread() const { return m_thread; }
    unsigned warp() const { return m_thread / warpLanes; }
    unsigned lane() const { return m_thread % warpLanes; }
    const std::vector<Stop>& stops() const { return m_stops; }

    /// The last that began no later, or else the first.
    std::size_t stopAt(Tick tick) const;
    /// Since when the function of this stop has been running. Values from before are another call's.
    Tick startOfCall(const Stop& stop) const { return stop.caller ? m_stops[*stop.caller].begin : 0; }
    /// Nothing where there is no such stop that way.
    std::optional<std::size_t> step(std::size_t from, StepKind kind, Direction direction) const;

private:
    std::size_t endOfVisit(std::size_t stop) const;

    unsigned m_thread;
    std::vector<Stop> m_stops;
};

/// The scope of the function, inlined or not, that a scope is part of.
std::uint32_t functionScopeOf(const sim::SourceInfo& source, std::uint32_t scope);
/// The program's function that has this step.
const sim::Function& functionAt(const sim::Program& program, std::uint32_t pc);

} // namespace kp::debug

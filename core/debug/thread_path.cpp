#include "core/debug/thread_path.h"

#include "core/base/text.h"

namespace kp::debug {

namespace {

class StopFinder {
public:
    explicit StopFinder(const BlockTrace& trace)
        : m_trace(trace), m_program(*trace.program), m_calls{{0, 0, m_program.functions.front().frameBytes}} {
        for (const std::string& opcode : m_program.opcodes)
            m_isBarrier.push_back(opcode.starts_with("bar") && !contains(opcode, "warp") &&
                                  !contains(opcode, "arrive"));
    }

    void add(Tick tick) {
        const TracedStep& traced = m_trace.steps[tick];
        const sim::Instruction& step = m_program.code[traced.pc];
        const sim::SourceStatement& statement = m_program.source.statements[step.statement];
        followCalls(traced);
        m_depth = m_calls.back().depth + m_program.source.scopes[statement.scope].inlineDepth;
        const bool isJump = step.effect == sim::Effect::Jumps && step.guard == sim::Operand();
        if (step.hasOwnLine && step.isCounted && step.statement != 0 && !statement.isBookkeeping) {
            if (startsStop(traced, step, isJump))
                start(tick, traced, step);
            Stop& stop = m_stops.back();
            stop.lanes |= isJump ? 0 : traced.lanes;
            stop.scope = stop.scope == 0 || (statement.scope > stop.scope && stop.depth == m_depth) ? statement.scope
                                                                                                    : stop.scope;
            m_lastPc = traced.pc;
        }
        if (m_stops.empty() || m_stops.back().isBarrier)
            return;
        m_stops.back().end = tick + 1;
        if (m_isBarrier[step.opcode] && step.isCounted) { // It ends once all have come.
            const auto release = std::ranges::upper_bound(m_trace.barriers, tick);
            m_stops.back().end = release != m_trace.barriers.end() ? *release : static_cast<Tick>(m_trace.steps.size());
            m_stops.back().isBarrier = true;
        }
    }

    std::vector<Stop> take() { return std::move(m_stops); }

private:
    struct Call {
        std::uint32_t depth = 0;
        std::uint32_t frame = 0;
        std::uint32_t stackEnd = 0;
    };

    void followCalls(const TracedStep& traced) {
        if (traced.depth < m_calls.size())
            return m_calls.resize(traced.depth + 1U);
        const sim::Function& callee = functionAt(m_program, traced.pc);
        const std::uint32_t outer = m_calls.back().stackEnd;
        const auto frame =
            static_cast<std::uint32_t>(callee.frameBytes > 0 ? sim::alignedUp(outer, callee.frameAlignment) : outer);
        m_calls.push_back({m_depth + 1, frame, frame + callee.frameBytes});
    }

    bool startsStop(const TracedStep& traced, const sim::Instruction& step, bool isJump) const {
        if (m_stops.empty())
            return true;
        const Stop& stop = m_stops.back();
        if (isJump) // The jumps that join paths or enter an inlined call are no lines of their own.
            return step.site != stop.site && m_depth == stop.depth && step.mayBeReturn;
        const bool comesRound = traced.pc <= m_lastPc && traced.pc >= m_firstPc;
        return step.site != stop.site || m_depth != stop.depth || comesRound || stop.isBarrier;
    }

    void start(Tick tick, const TracedStep& traced, const sim::Instruction& step) {
        Stop stop{.begin = tick,
                  .site = step.site,
                  .depth = m_depth,
                  .frame = m_calls.back().frame,
                  .lanes = traced.lanes,
                  .visit = m_stops.size()};
        if (!m_stops.empty())
            stop.caller = m_stops.size() - 1;
        for (; stop.caller && m_stops[*stop.caller].depth >= m_depth; stop.caller = m_stops[*stop.caller].caller) {
            const Stop& former = m_stops[*stop.caller];
            if (former.depth == m_depth && former.site == stop.site && m_stops.back().depth > m_depth)
                stop.visit = former.visit;
        }
        m_stops.push_back(stop);
        m_firstPc = traced.pc;
    }

    const BlockTrace& m_trace;
    const sim::Program& m_program;
    std::vector<bool> m_isBarrier; ///< For each opcode.
    std::vector<Call> m_calls;
    std::vector<Stop> m_stops;
    std::uint32_t m_depth = 0;
    std::uint32_t m_firstPc = 0; ///< These two are of the last stop.
    std::uint32_t m_lastPc = 0;
};

} // namespace

ThreadPath::ThreadPath(const BlockTrace& trace, unsigned thread) : m_thread(thread) {
    StopFinder finder(trace);
    for (const Tick tick : trace.stepsByWarp.at(warp())) {
        if (sim::hasLane(trace.steps[tick].lanes, lane()))
            finder.add(tick);
    }
    m_stops = finder.take();
}

std::size_t ThreadPath::stopAt(Tick tick) const {
    return std::max<std::size_t>(std::ranges::upper_bound(m_stops, tick, {}, &Stop::begin) - m_stops.begin(), 1) - 1;
}

std::size_t ThreadPath::endOfVisit(std::size_t stop) const {
    const Stop& own = m_stops[stop];
    for (std::size_t next = stop + 1;
         next < m_stops.size() && (m_stops[next].depth > own.depth || m_stops[next].visit == own.visit); ++next)
        stop = m_stops[next].visit == own.visit ? next : stop;
    return stop;
}

std::optional<std::size_t> ThreadPath::step(std::size_t from, StepKind kind, Direction direction) const {
    const Stop& own = m_stops[from];
    const bool isForward = direction == Direction::Forward;
    const auto fits = [&](const Stop& other) {
        switch (kind) {
        case StepKind::Over:
            return other.depth <= own.depth && (isForward || other.visit != own.visit);
        case StepKind::Out:
            return other.depth < own.depth;
        default:
            return kind == StepKind::Into || other.isBarrier;
        }
    };
    for (std::size_t index = from; (index += isForward ? 1 : SIZE_MAX) < m_stops.size();) {
        if (fits(m_stops[index]))
            return kind == StepKind::Over && isForward ? endOfVisit(index) : index;
    }
    return std::nullopt;
}

std::uint32_t functionScopeOf(const sim::SourceInfo& source, std::uint32_t scope) {
    while (scope != 0 && source.scopes[scope].functionName.empty())
        scope = source.scopes[scope].parent;
    return scope;
}

const sim::Function& functionAt(const sim::Program& program, std::uint32_t pc) {
    const sim::Function* last = &program.functions.front();
    for (const sim::Function& function : program.functions)
        last = function.isDefined && function.entry <= pc && function.entry > last->entry ? &function : last;
    return *last;
}

} // namespace kp::debug

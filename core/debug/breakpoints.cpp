// How a Debugger runs to a breakpoint or a watchpoint.

#include "core/base/text.h"
#include "core/debug/debugger.h"
#include <climits>

namespace kp::debug {

namespace {

bool holds(const Breakpoint& breakpoint, const NameLookup& lookup) {
    return trim(breakpoint.condition).empty() || Expression(breakpoint.condition).evaluate(lookup).toDouble() != 0;
}

/// False only where the names that `lookup` knows settle it, as the block's index does for `blockIdx.x == 7 && i > 3`.
bool mayHold(const Expression::Node& node, const NameLookup& lookup) {
    if (node.kind == Expression::NodeKind::And)
        return mayHold(node.operands[0], lookup) && mayHold(node.operands[1], lookup);
    try {
        return Expression::evaluate(node, lookup).toDouble() != 0;
    } catch (const Error&) {
        return true;
    }
}

bool hasLine(const sim::Program& program, const SourceLine& place) {
    return std::ranges::count(program.sites, place) > 0;
}

/// From the stop after or before `from`, or else from the path's end.
std::optional<std::size_t> breakIn(const BlockTrace& trace, const ThreadPath& path, std::optional<std::size_t> from,
                                   std::span<const Breakpoint> breakpoints, Direction direction,
                                   std::span<const BufferSpec> buffers) {
    const std::vector<Stop>& stops = path.stops();
    const bool isForward = direction == Direction::Forward;
    for (std::size_t index = from.value_or(isForward ? SIZE_MAX : stops.size());
         (index += isForward ? 1 : SIZE_MAX) < stops.size();) {
        // A line that calls a function has run only when that has returned.
        const bool isCalling =
            index + 1 < stops.size() && stops[index + 1].caller == index &&
            stops[path.step(index, StepKind::Over, Direction::Forward).value_or(index + 1)].visit == stops[index].visit;
        for (const Breakpoint& breakpoint : isCalling ? std::span<const Breakpoint>() : breakpoints) {
            if (trace.program->sites[stops[index].site] != breakpoint.place)
                continue;
            const ThreadState state(trace, path, index, buffers);
            if (concerning(fmt::format("The condition on line {}", breakpoint.place.line), [&] {
                    return holds(breakpoint, [&](const std::string& name) { return state.lookUp(name); });
                }))
                return index;
        }
    }
    return std::nullopt;
}

} // namespace

struct Debugger::Hit {
    unsigned thread = 0;
    Tick tick = 0;
    std::string remark;
};

std::optional<Debugger::Hit> Debugger::hitInBlock(const BlockTrace& trace, const StopRequests& requests,
                                                  Direction direction, bool isPresent) const {
    const bool isForward = direction == Direction::Forward;
    std::optional<Hit> nearest;
    const auto offer = [&](Hit hit) {
        if (!nearest || (isForward ? hit.tick < nearest->tick : hit.tick > nearest->tick))
            nearest = std::move(hit);
    };
    const Tick begin = isPresent && isForward ? m_path->stops()[m_stop].end : 0;
    const Tick end = isPresent && !isForward ? m_path->stops()[m_stop].begin : never;
    for (const Watchpoint& watched : requests.watchpoints) {
        for (const TracedAccess& access : isPresent || watched.spot.memory.space == ptx::Space::Global
                                              ? eventsBetween(trace.accesses, begin, end)
                                              : std::span<const TracedAccess>()) {
            if (const LaneMask lanes = access.kind != AccessKind::Load ? trace.lanesAt(access, watched.spot) : 0;
                lanes != 0)
                offer({trace.steps[access.tick].warp * warpLanes + sim::firstLane(lanes), access.tick,
                       fmt::format("This line wrote {}.", watched.name)});
        }
    }
    if (requests.breakpoints.empty())
        return nearest;
    if (const auto own =
            isPresent ? breakIn(trace, *m_path, m_stop, requests.breakpoints, direction, buffers()) : std::nullopt)
        offer({m_path->thread(), m_path->stops()[*own].begin});
    const unsigned threads = trace.geometry.threads();
    for (unsigned thread = isPresent ? m_path->thread() : (isForward ? UINT_MAX : threads);
         !nearest && (thread += isForward ? 1 : UINT_MAX) < threads;) {
        const ThreadPath path(trace, thread);
        if (const auto stop = breakIn(trace, path, std::nullopt, requests.breakpoints, direction, buffers()))
            offer({thread, path.stops()[*stop].begin, "This is the next thread that stops."});
    }
    return nearest;
}

std::optional<BlockId> Debugger::nextCandidate(BlockId from, std::span<const Breakpoint> breakpoints,
                                               Direction direction, const std::stop_token& stop) {
    const bool isForward = direction == Direction::Forward;
    for (std::uint64_t launch = from.launch; !breakpoints.empty() && launch < m_replay.launchCount();
         launch += isForward ? 1 : UINT64_MAX) {
        const Dim3& grid = m_replay.callOf(launch).launch.grid;
        std::vector<Expression> conditions;
        for (const Breakpoint& breakpoint : breakpoints) {
            if (hasLine(m_replay.programOf(launch), breakpoint.place))
                conditions.emplace_back(trim(breakpoint.condition).empty() ? "1" : breakpoint.condition);
        }
        for (std::uint64_t number = launch == from.launch ? from.number : (isForward ? UINT64_MAX : grid.volume());
             !conditions.empty() && (number += isForward ? 1 : UINT64_MAX) < grid.volume();) {
            throwIfStopped(stop);
            const NameLookup lookup = [index = sim::coordinatesOf(number, grid)](const std::string& name) {
                return isAmong(name, {"blockIdx.x", "blockIdx.y", "blockIdx.z"})
                           ? std::optional(Number::integer(index[name.back() - 'x']))
                           : std::nullopt;
            };
            if (std::ranges::any_of(conditions,
                                    [&](const Expression& condition) { return mayHold(condition.root(), lookup); }))
                return BlockId{launch, number};
        }
    }
    return std::nullopt;
}

std::string Debugger::run(const StopRequests& requests, Direction direction, const std::stop_token& stop) {
    const bool isForward = direction == Direction::Forward;
    std::shared_ptr<const BlockTrace> trace = m_trace;
    std::optional<Hit> hit = hitInBlock(*trace, requests, direction, true);
    std::optional<BlockId> writer;
    for (const Watchpoint& watched : hit ? std::span<const Watchpoint>() : requests.watchpoints) {
        const auto found = watched.spot.memory.space == ptx::Space::Global
                               ? m_replay.findWriter(watched.spot, blockId(), direction, stop)
                               : std::nullopt;
        if (found && (!writer || (found->block < *writer) == isForward))
            writer = found->block;
    }
    for (std::optional<BlockId> block = blockId(); !hit;) {
        block = nextCandidate(*block, requests.breakpoints, direction, stop);
        if (writer && (!block || (isForward ? *writer <= *block : *writer >= *block)))
            block = std::exchange(writer, std::nullopt);
        if (!block)
            break;
        trace = traceOf(*block, stop);
        hit = hitInBlock(*trace, requests, direction, false);
    }
    if (hit) {
        land(std::move(trace), hit->thread, hit->tick);
        return hit->remark;
    }
    m_stop = isForward ? m_path->stops().size() - 1 : 0;
    const std::string_view end = isForward ? "This is the thread's last line." : "This is the thread's first line.";
    const bool watchesShared = std::ranges::any_of(
        requests.watchpoints, [](const Watchpoint& each) { return each.spot.memory.space == ptx::Space::Shared; });
    return requests.breakpoints.empty() && requests.watchpoints.empty()
               ? std::string(end)
               : fmt::format("No {} thread stops. {}{}", isForward ? "later" : "earlier",
                             watchesShared ? "Each block has shared memory of its own. " : "", end);
}

} // namespace kp::debug

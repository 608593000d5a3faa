#include "core/debug/line_values.h"

#include "core/base/text.h"
#include "core/binary/demangle.h"

namespace kp::debug {

namespace {

using Kind = LineValue::Kind;

/// A loop on one line can touch any number.
constexpr std::size_t mostValues = 256;

LineValue valueOf(const ThreadState& state, Kind kind, const Leaf& leaf, const std::uint8_t* bytes, Tick tick) {
    const bool isNumber = leaf.type == nullptr || leaf.type->kind == TypeKind::Scalar;
    return {kind,
            leaf.name,
            state.textOf(leaf, bytes),
            isNumber ? std::optional(leaf.numberIn(bytes)) : std::nullopt,
            std::nullopt,
            tick};
}

/// Calls `visit(tick)` for the thread's steps in the stop.
template <typename Visit>
void forEachStep(const ThreadState& state, const Visit& visit) {
    const std::vector<Tick>& ticks = state.trace().stepsByWarp[state.path().warp()];
    for (auto tick = std::ranges::lower_bound(ticks, state.stop().begin);
         tick != ticks.end() && *tick < state.stop().end; ++tick) {
        if (sim::hasLane(state.trace().steps[*tick].lanes, state.path().lane()))
            visit(*tick);
    }
}

template <typename Event>
bool isThreads(const ThreadState& state, const Event& event) {
    return state.trace().steps[event.tick].warp == state.path().warp() &&
           sim::hasLane(event.lanes, state.path().lane());
}

/// Calls `visit(access, value)` for each part of the thread's accesses in the stop, but for those of one kind.
template <typename Visit>
void forEachAccessed(const ThreadState& state, AccessKind ignored, const Visit& visit) {
    const BlockTrace& trace = state.trace();
    const unsigned lane = state.path().lane();
    for (const TracedAccess& access : eventsBetween(trace.accesses, state.stop().begin, state.stop().end)) {
        if (access.isForeign || access.kind == ignored || !isThreads(state, access))
            continue;
        const bool isLocal = access.memory.space == ptx::Space::Local;
        for (const Leaf& leaf : state.leavesAt(access)) {
            LineValue value =
                valueOf(state, isLocal ? Kind::Variable : Kind::Memory, leaf,
                        &trace.bytesOf(access, lane)[leaf.offset - trace.offsetOf(access, lane)], access.tick);
            value.spot = {access.memory, leaf.offset, leaf.bytes()};
            visit(access, std::move(value));
        }
    }
}

class ReadCollector {
public:
    void addStop(const ThreadState& state) {
        m_ownSteps.emplace_back(state.stop().begin, state.stop().end);
        forEachStep(state, [&](Tick tick) {
            for (const std::uint32_t variable : state.trace().instructionAt(tick).isCounted
                                                    ? std::span(state.trace().statementAt(tick).reads)
                                                    : std::span<const std::uint32_t>())
                addVariable(state, Kind::Variable, variable, tick);
        });
        forEachAccessed(state, AccessKind::Store, [&](const TracedAccess& access, LineValue value) {
            if (access.kind == AccessKind::Atomic)
                value = {value.kind, value.name, "as it was", std::nullopt, value.spot, value.tick};
            value.origin = imageOf(state.trace(), *value.spot, 0, access.tick).setters.front();
            add(state, std::move(value));
        });
        for (const TracedShuffle& shuffle :
             eventsBetween(state.trace().shuffles, state.stop().begin, state.stop().end)) {
            if (isThreads(state, shuffle))
                addShuffle(state, shuffle);
        }
    }

    /// `callee` is the last stop of a function that the line has called.
    void addResult(const ThreadState& state, const Stop& callee) {
        const sim::SourceInfo& source = state.trace().program->source;
        const std::uint32_t scope = functionScopeOf(source, callee.scope);
        const auto result = std::ranges::find_if(source.variables, [&](const sim::SourceVariable& each) {
            return each.storage == sim::SourceVariable::Storage::Result && each.scope == scope;
        });
        if (result != source.variables.end())
            addVariable(state, Kind::Result, static_cast<std::uint32_t>(result - source.variables.begin()),
                        state.stop().begin);
        else
            addLink(state, source.scopes[scope].functionName + "()", callee);
    }

    void addLink(const ThreadState& state, std::string name, const Stop& target) {
        m_values.push_back({.kind = Kind::Call,
                            .name = std::move(name),
                            .tick = state.stop().begin,
                            .origin = {target.begin, state.path().thread(), target.site}});
    }

    std::vector<LineValue> take() {
        std::ranges::stable_sort(m_values, {}, &LineValue::tick);
        return std::move(m_values);
    }

private:
    void addVariable(const ThreadState& state, Kind kind, std::uint32_t variable, Tick tick) {
        // That of an inlined library function is none of the user's.
        const sim::SourceInfo& source = state.trace().program->source;
        if (kind == Kind::Variable &&
            functionScopeOf(source, state.variable(variable).scope) != functionScopeOf(source, state.stop().scope))
            return;
        const Image image = state.valueOf(variable, state.path().lane(), tick);
        for (const Leaf& leaf : state.leavesOf(variable)) {
            LineValue value = image.isKnown[leaf.offset]
                                  ? valueOf(state, kind, leaf, &image.bytes[leaf.offset], tick)
                                  : LineValue{.kind = kind, .name = leaf.name, .text = "not set", .tick = tick};
            value.origin = image.setters[leaf.offset];
            add(state, std::move(value));
        }
    }

    void addShuffle(const ThreadState& state, const TracedShuffle& shuffle) {
        const BlockTrace& trace = state.trace();
        const unsigned lane = state.path().lane();
        const unsigned from = shuffle.sources[lane];
        // The instruction moves bits. The overload that it is in knows their type.
        const std::string function = demangle(functionAt(*trace.program, trace.steps[shuffle.tick].pc).name);
        const Leaf leaf{fmt::format("from lane {}", from), 0,
                        contains(function, "int, float,") ? Scalar::F32 : Scalar::I32};
        LineValue value = valueOf(state, Kind::Shuffle, leaf, trace.bytesOf(shuffle, lane).data(), shuffle.tick);
        if (sim::hasLane(shuffle.undefined, lane) || !sim::hasLane(shuffle.lanes, from))
            value = {.kind = Kind::Shuffle, .name = leaf.name, .text = "undefined", .tick = shuffle.tick};
        else
            value.origin = {shuffle.tick, state.path().warp() * warpLanes + from, state.stop().site};
        if (!contains(function, "int, float,") && !contains(function, "int, int,") &&
            !contains(function, "int, unsigned int,") && value.number)
            value.text = fmt::format("{:#010x}", loadRaw<std::uint32_t>(trace.bytesOf(shuffle, lane).data()));
        m_values.push_back(std::move(value));
    }

    void add(const ThreadState& state, LineValue value) {
        const auto isOwn = [&](const std::pair<Tick, Tick>& steps) {
            return value.origin.tick >= steps.first && value.origin.tick < steps.second;
        };
        const auto isSame = [&](const LineValue& other) {
            return other.name == value.name && other.origin.tick == value.origin.tick;
        };
        if ((value.origin.thread != state.path().thread() || std::ranges::none_of(m_ownSteps, isOwn)) &&
            std::ranges::none_of(m_values, isSame) && m_values.size() < mostValues)
            m_values.push_back(std::move(value));
    }

    std::vector<std::pair<Tick, Tick>> m_ownSteps;
    std::vector<LineValue> m_values;
};

} // namespace

std::vector<LineValue> valuesRead(const ThreadState& state, std::span<const BufferSpec> buffers) {
    const std::vector<Stop>& stops = state.path().stops();
    const auto last = static_cast<std::size_t>(&state.stop() - stops.data());
    ReadCollector collector;
    for (std::size_t index = state.stop().visit; index <= last; ++index) {
        if (stops[index].visit != state.stop().visit)
            continue;
        const ThreadState part(state.trace(), state.path(), index, buffers);
        if (index > state.stop().visit)
            collector.addResult(part, stops[index - 1]);
        collector.addStop(part);
    }
    if (const auto caller = state.stop().caller; caller && *caller + 1 == last)
        collector.addLink(state, "the call", stops[*caller]);
    return collector.take();
}

std::vector<LineValue> valuesSet(const ThreadState& state) {
    const BlockTrace& trace = state.trace();
    const sim::SourceInfo& source = trace.program->source;
    std::vector<LineValue> values;
    const auto add = [&](LineValue value) {
        if (const auto same = std::ranges::find(values, value.name, &LineValue::name);
            same != values.end() && value.kind != Kind::Output)
            *same = std::move(value);
        else if (values.size() < mostValues)
            values.push_back(std::move(value));
    };
    std::map<std::uint32_t, Tick> assigned;
    forEachStep(state, [&](Tick tick) {
        for (const auto* assignments : {&trace.statementAt(tick).before, &trace.statementAt(tick).after}) {
            for (const sim::Assignment& each : *assignments)
                assigned[each.variable] = tick;
        }
    });
    for (const auto& [variable, tick] : assigned) {
        if (functionScopeOf(source, state.variable(variable).scope) != functionScopeOf(source, state.stop().scope))
            continue;
        const Image image = state.valueOf(variable, state.path().lane(), state.stop().end);
        const Kind kind =
            state.variable(variable).storage == sim::SourceVariable::Storage::Result ? Kind::Result : Kind::Variable;
        for (const Leaf& leaf : state.leavesOf(variable)) {
            if (image.isKnown[leaf.offset] && image.setters[leaf.offset].tick >= state.stop().begin)
                add(valueOf(state, kind, leaf, &image.bytes[leaf.offset], tick));
        }
    }
    forEachAccessed(state, AccessKind::Load,
                    [&](const TracedAccess& /*access*/, LineValue value) { add(std::move(value)); });
    for (const TracedPrint& print : eventsBetween(trace.prints, state.stop().begin, state.stop().end)) {
        if (print.thread == state.path().thread())
            add({.kind = Kind::Output, .name = "printed", .text = std::string(trim(print.text)), .tick = print.tick});
    }
    std::ranges::stable_sort(values, {}, &LineValue::tick);
    // The compiler sets a struct's members in any order.
    for (auto first = values.begin(); first != values.end();) {
        const auto last = std::find_if(first, values.end(), [&](const LineValue& each) {
            return !each.spot || !first->spot || each.spot->memory != first->spot->memory ||
                   each.name.substr(0, each.name.find('.')) != first->name.substr(0, first->name.find('.'));
        });
        std::sort(first, last, [](const LineValue& one, const LineValue& other) {
            return one.spot.value().offset < other.spot.value().offset;
        });
        first = std::max(last, first + 1);
    }
    return values;
}

} // namespace kp::debug

#include "core/debug/debug_view.h"

#include "core/base/text.h"
#include <set>

namespace kp::debug {

namespace {

std::vector<VariableRow> variableRowsOf(const ThreadState& state, LaneMask lanes) {
    constexpr std::size_t mostRows = 400;
    std::vector<VariableRow> rows;
    std::vector<std::uint32_t> variables = state.visibleVariables();
    // The kernel's parameters are the same in every lane, and so tell least.
    std::ranges::stable_partition(variables, [&](std::uint32_t each) {
        return state.stop().depth > 0 ||
               state.variable(each).scope != functionScopeOf(state.trace().program->source, state.stop().scope);
    });
    for (const std::uint32_t variable : variables) {
        const std::vector<Leaf> leaves = state.leavesOf(variable);
        const std::size_t first = rows.size();
        if (first > mostRows)
            break;
        for (const Leaf& leaf : leaves)
            rows.push_back({leaf.name, leaf.type->name});
        sim::forEachLane(leaves.empty() ? 0 : lanes, [&](unsigned lane) {
            const Image image = state.valueOf(variable, lane, state.stop().end);
            for (std::size_t index = 0; index < leaves.size(); ++index) {
                const std::uint64_t offset = leaves[index].offset;
                if (!image.isKnown[offset])
                    continue;
                rows[first + index].values[lane] = state.textOf(leaves[index], &image.bytes[offset]);
                const Setter& setter = image.setters[offset];
                if (setter.tick != never && setter.tick >= state.stop().begin && sim::hasLane(state.stop().lanes, lane))
                    rows[first + index].changed |= sim::laneBit(lane);
            }
        });
    }
    return rows;
}

Input inputOf(const ThreadState& state, LineValue value) {
    const BlockTrace& trace = state.trace();
    const Setter& origin = value.origin;
    if (origin.tick == never) {
        const bool isGlobal = value.spot && value.spot->memory.space == ptx::Space::Global;
        const bool isGiven = value.kind == LineValue::Kind::Variable && !value.spot && value.text != "not set";
        return {std::move(value), isGlobal ? "before this block" : (isGiven ? "the launch" : "nothing"), isGlobal};
    }
    const SourceLine& place = trace.program->sites[origin.site];
    std::string text = fmt::format("line {}", place.line);
    if (place.file != trace.program->sites[state.stop().site].file)
        text += " of " + fs::path(place.file).filename().string();
    if (origin.thread != state.path().thread())
        text +=
            ", thread " + describeIndex(sim::coordinatesOf(origin.thread, trace.geometry.block), trace.geometry.block);
    return {std::move(value), std::move(text), true};
}

/// Looks back through the calls in progress, and passes over those that have returned.
std::map<SourceLine, std::string> lineValuesOf(const ThreadState& state, std::span<const BufferSpec> buffers) {
    constexpr std::size_t mostStops = 20'000;
    constexpr std::size_t mostOnLine = 6;
    const std::vector<Stop>& stops = state.path().stops();
    const auto last = static_cast<std::size_t>(&state.stop() - stops.data());
    std::map<SourceLine, std::string> lines;
    std::set<sim::Site> seen;
    std::uint32_t depth = state.stop().depth;
    for (std::size_t index = last + 1; index-- > last - std::min(last, mostStops);) {
        const Stop& stop = stops[index];
        depth = std::min(depth, stop.depth);
        if (stop.depth > depth || !seen.insert(stop.site).second)
            continue;
        if (std::string text = describeValues(valuesSet({state.trace(), state.path(), index, buffers}), mostOnLine);
            !text.empty())
            lines[state.trace().program->sites[stop.site]] = std::move(text);
    }
    return lines;
}

} // namespace

DebugView viewOf(const ThreadState& state, std::span<const BufferSpec> buffers) {
    const BlockTrace& trace = state.trace();
    const ThreadPath& path = state.path();
    const sim::SourceInfo& source = trace.program->source;
    const unsigned lanes = trace.geometry.threads() - path.warp() * warpLanes;
    DebugView view{.thread = {trace.launch, trace.block, sim::coordinatesOf(path.thread(), trace.geometry.block)},
                   .grid = trace.geometry.grid,
                   .block = trace.geometry.block,
                   .stop = static_cast<std::size_t>(&state.stop() - path.stops().data()),
                   .stopCount = path.stops().size(),
                   .place = trace.program->sites[state.stop().site],
                   .lane = path.lane(),
                   .existingLanes = lanes >= warpLanes ? sim::allLanes : sim::laneBit(lanes) - 1,
                   .activeLanes = state.stop().lanes};
    for (std::optional<std::size_t> index = view.stop; index; index = path.stops()[*index].caller) {
        const Stop& stop = path.stops()[*index];
        view.calls.push_back(
            {source.scopes[functionScopeOf(source, stop.scope)].functionName, trace.program->sites[stop.site], *index});
    }
    view.isCalling = view.stop + 1 < view.stopCount && path.stops()[view.stop + 1].caller == view.stop;

    view.variables = variableRowsOf(state, view.existingLanes);
    for (LineValue& value : valuesRead(state, buffers)) {
        if (value.text != value.name)
            view.inputs.push_back(inputOf(state, std::move(value)));
    }
    view.outputs = valuesSet(state);
    view.lineValues = lineValuesOf(state, buffers);
    view.shared = sharedViewsOf(state);
    view.notes = trace.notes;
    return view;
}

std::string describeIndex(const Dim3& index, const Dim3& shape) {
    if (shape.z > 1)
        return fmt::format("({}, {}, {})", index.x, index.y, index.z);
    return shape.y > 1 ? fmt::format("({}, {})", index.x, index.y) : std::to_string(index.x);
}

std::string describeThread(const ThreadId& thread, const Dim3& grid, const Dim3& block) {
    return fmt::format("thread {} of block {}", describeIndex(thread.thread, block), describeIndex(thread.block, grid));
}

std::string describeValues(std::span<const LineValue> values, std::size_t most) {
    std::vector<std::string> parts;
    for (const LineValue& value : values) {
        if (value.text != value.name) // As for a parameter that points to the buffer of its name.
            parts.push_back(
                fmt::format("{}{} {}", value.name, value.kind == LineValue::Kind::Output ? ":" : " =", value.text));
    }
    if (const std::size_t count = parts.size(); count > most) {
        parts.resize(most);
        parts.push_back(fmt::format("and {} more", count - most));
    }
    return join(parts, ", ");
}

} // namespace kp::debug

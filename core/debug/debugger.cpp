#include "core/debug/debugger.h"

#include "core/base/text.h"

#include <cmath>
#include <set>

namespace kp::debug {

namespace {

bool isNotFinite(const LineValue& value) {
    return value.number && !std::isfinite(value.number->toDouble());
}

std::vector<NamedText> sourcesOf(const PlannedLaunch& planned) {
    std::vector<NamedText> sources;
    const std::vector<NamedText>& writers = planned.steps.front().setup.writers;
    for (const BufferSpec& buffer : planned.plan.buffers) {
        const std::string* text = nullptr;
        for (const PlannedStep& step : planned.steps) {
            for (const auto* list : {&step.setup.arguments, &step.setup.buffers, &step.setup.symbols})
                text = text != nullptr ? text : findText(*list, buffer.name);
        }
        const std::string* writer = findText(writers, buffer.name);
        const std::string* recorded = findText(planned.steps.front().setup.recorded, buffer.name);
        if (writer != nullptr && (text == nullptr || recorded == nullptr || *recorded == *text))
            sources.push_back(
                {buffer.name, fmt::format("In the program, {} was the last to write {}.", *writer, buffer.name)});
        else if (text != nullptr && !trim(*text).empty())
            sources.push_back({buffer.name, fmt::format("The host filled {} with {}.", buffer.name, *text)});
        else
            sources.push_back({buffer.name, fmt::format("{} has the value from its definition.", buffer.name)});
    }
    return sources;
}

/// The thread's accesses to the place of a race on this line, with the writes first if `prefersWrite`.
std::vector<Tick> accessesOf(const BlockTrace& trace, const ThreadId& id, const SourceLine& place,
                             const Culprit& culprit, bool prefersWrite) {
    const auto thread = static_cast<unsigned>(sim::linearOf(id.thread, trace.geometry.block));
    std::vector<Tick> preferred;
    std::vector<Tick> others;
    for (const auto& [memoryId, memory] : trace.memories) {
        for (const std::uint32_t number :
             memory.name == culprit.array ? std::span(memory.accesses) : std::span<const std::uint32_t>()) {
            const TracedAccess& access = trace.accesses[number];
            if (trace.steps[access.tick].warp == thread / warpLanes && trace.program->sites[access.site] == place &&
                sim::hasLane(trace.lanesAt(access, {memoryId, culprit.offset, 1}), thread % warpLanes))
                (prefersWrite && access.kind == AccessKind::Load ? others : preferred).push_back(access.tick);
        }
    }
    return preferred.empty() ? others : preferred;
}

/// The access of one side of a race. In one block, that is the first which no barrier parts from one of the other side.
std::optional<Tick> racingAccessOf(const BlockTrace& trace, const Finding& race, bool isOther) {
    const Culprit& culprit = race.culprit.value();
    const ThreadId other = culprit.other.value_or(culprit.thread);
    std::array<std::vector<Tick>, 2> sides{accessesOf(trace, culprit.thread, {race.file, race.line}, culprit, false),
                                           accessesOf(trace, other, {race.otherFile, race.otherLine}, culprit, true)};
    if (isOther)
        std::swap(sides[0], sides[1]);
    const auto roundOf = [&](Tick tick) {
        return std::ranges::upper_bound(trace.barriers, tick) - trace.barriers.begin();
    };
    for (const Tick tick : other.block == culprit.thread.block ? std::span(sides[0]) : std::span<Tick>()) {
        if (std::ranges::binary_search(sides[1], roundOf(tick), {}, roundOf))
            return tick;
    }
    return sides[0].empty() ? std::nullopt : std::optional(sides[0].front());
}

} // namespace

void buildForDebugging(BuildFlow& builds, RunRequest& run, const std::stop_token& stop) {
    if (!run.debugTwin)
        run.debugTwin = builds.buildDebugTwin(run.input, *run.build, stop);
}

Debugger::Debugger(const RunRequest& run, const std::stop_token& stop)
    : m_replay(run, stop), m_sources(sourcesOf(*run.planned)) {
    if (run.plan().continues)
        m_notes.emplace_back("The debugger starts from fresh buffers, and not from the last frame's.");
}

DebugView Debugger::view() const {
    DebugView view = viewOf(state(), buffers());
    view.launchCount = m_replay.launchCount();
    view.notes.insert(view.notes.end(), m_notes.begin(), m_notes.end());
    return view;
}

void Debugger::forEachStep(const std::function<void(const PathStep&)>& visit) const {
    const sim::Program& program = *m_trace->program;
    for (std::size_t index = 0; index < m_path->stops().size(); ++index) {
        const Stop& stop = m_path->stops()[index];
        visit({program.sites[stop.site],
               program.source.scopes[functionScopeOf(program.source, stop.scope)].functionName, stop.depth,
               valuesSet({*m_trace, *m_path, index, buffers()})});
    }
}

std::shared_ptr<const BlockTrace> Debugger::traceOf(BlockId block, const std::stop_token& stop) {
    for (const std::shared_ptr<const BlockTrace>& known : {m_trace, m_formerTrace}) {
        if (known && known->launch == block.launch && sim::linearOf(known->block, known->geometry.grid) == block.number)
            return known;
    }
    m_formerTrace.reset();
    return m_formerTrace = m_replay.record(block, stop);
}

std::shared_ptr<const BlockTrace> Debugger::traceOf(const ThreadId& thread, const std::stop_token& stop) {
    if (thread.launch >= m_replay.launchCount())
        throw badInput("There is no launch {}. The run has {}.", thread.launch + 1,
                       counted(m_replay.launchCount(), "launch", "launches"));
    const KernelLaunch& launch = m_replay.callOf(thread.launch).launch;
    const auto requireInside = [](const Dim3& index, const Dim3& shape, std::string_view part, std::string_view whole) {
        if (index.x >= shape.x || index.y >= shape.y || index.z >= shape.z)
            throw badInput("There is no {} ({}, {}, {}) in a {} of ({}).", part, index.x, index.y, index.z, whole,
                           toString(shape));
    };
    requireInside(thread.block, launch.grid, "block", "grid");
    requireInside(thread.thread, launch.block, "thread", "block");
    return traceOf(BlockId{thread.launch, sim::linearOf(thread.block, launch.grid)}, stop);
}

void Debugger::land(std::shared_ptr<const BlockTrace> trace, unsigned thread, Tick tick) {
    if (trace != m_trace || m_path->thread() != thread) {
        auto path = std::make_unique<ThreadPath>(*trace, thread);
        if (path->stops().empty())
            throw badInput("That thread runs no line of your own{}.",
                           trace->isCut ? " before the record of its block ends" : "");
        m_path = std::move(path);
    }
    if (trace != m_trace)
        m_formerTrace = std::exchange(m_trace, std::move(trace));
    m_stop = m_path->stopAt(tick);
}

void Debugger::goToStop(std::size_t index) {
    m_stop = std::min(index, m_path->stops().size() - 1);
}

bool Debugger::landOnLastWrite(BlockId block, const Spot& spot, const std::stop_token& stop) {
    std::shared_ptr<const BlockTrace> trace = traceOf(block, stop);
    Setter last;
    for (const Setter& setter : imageOf(*trace, spot, 0, never).setters)
        last = setter.tick != never && (last.tick == never || setter.tick > last.tick) ? setter : last;
    if (last.tick != never)
        land(std::move(trace), last.thread, last.tick);
    return last.tick != never;
}

Spot Debugger::spotOf(const Element& element, std::uint64_t launch) const {
    const ElementType& type = buffers()[element.buffer].element;
    const Spot whole{m_replay.memoryOf(element.buffer, launch), element.index * type.size, type.size};
    return element.part ? Spot{whole.memory, whole.offset + type.lanes.at(*element.part).offset,
                               sizeOf(type.lanes.at(*element.part).scalar)}
                        : whole;
}

std::string Debugger::describeStart(MemoryId memory) const {
    for (std::size_t buffer = 0; buffer < m_sources.size(); ++buffer) {
        if (m_replay.memoryOf(buffer, 0) == memory)
            return m_sources[buffer].text;
    }
    return "It has the value from its definition.";
}

std::string Debugger::goToElement(std::size_t buffer, std::uint64_t element, std::optional<std::size_t> part,
                                  const std::stop_token& stop) {
    const BufferSpec& spec = buffers()[buffer];
    const std::string name = part || spec.element.lanes.size() == 1
                                 ? spec.placeOf(element, part.value_or(0))
                                 : fmt::format("{}[{}]", spec.name, fmt::join(indicesOf(element, spec.shape), ", "));
    const Spot spot = spotOf({buffer, element, part}, m_replay.launchCount());
    const auto writer = m_replay.findWriter(spot, {m_replay.launchCount(), 0}, Direction::Backward, stop);
    if (!writer)
        return fmt::format("No thread wrote {}. {}", name, describeStart(spot.memory));
    if (!landOnLastWrite(writer->block, spot, stop)) {
        land(traceOf(writer->block, stop), 0, 0);
        return fmt::format("This block wrote {}, but {}.", name,
                           m_trace->isCut ? "only after its record ends"
                                          : "its debug build does not. Look for a race, or a value that was never set");
    }
    return writer->writes == 1
               ? fmt::format("This line wrote {}.", name)
               : fmt::format("This line made the last of {} to {}.", counted(writer->writes, "write"), name);
}

std::string Debugger::followNotFinite(const std::stop_token& stop) {
    const std::vector<LineValue> set = valuesSet(state());
    const auto first = std::ranges::find_if(set, isNotFinite);
    if (first == set.end())
        return "";
    const bool isNaN = std::isnan(first->number->toDouble());
    const std::string_view what = isNaN ? "NaN" : "infinity";
    std::set<std::tuple<BlockId, unsigned, std::size_t>> seen;
    while (seen.emplace(blockId(), m_path->thread(), m_stop).second) {
        throwIfStopped(stop);
        std::vector<LineValue> read = valuesRead(state(), buffers());
        const bool hasOwnInputs =
            std::ranges::any_of(read, [](const LineValue& value) { return value.kind != LineValue::Kind::Call; });
        std::erase_if(read, [&](const LineValue& value) {
            return value.kind == LineValue::Kind::Call
                       ? hasOwnInputs
                       : !isNotFinite(value) || std::isnan(value.number->toDouble()) != isNaN;
        });
        if (read.empty())
            break;
        // Two lanes can swap such values, so a thread's own comes first.
        const LineValue& next = *std::ranges::min_element(
            read, {}, [](const LineValue& value) { return value.kind == LineValue::Kind::Shuffle; });
        const std::tuple before(blockId(), m_path->thread(), m_stop);
        const std::string remark = follow(next, stop);
        if (before == std::tuple(blockId(), m_path->thread(), m_stop))
            return fmt::format("The {} in {} came in here, through {}. {}", what, first->name, next.name, remark);
    }
    return fmt::format("The {} in {} was made on this line.", what, first->name);
}

std::string Debugger::goToFinding(const Finding& finding, bool isOther, const std::stop_token& stop) {
    if (!finding.culprit)
        return "This finding names no thread. Run a check on the simulator to get one.";
    const Culprit& culprit = *finding.culprit;
    const ThreadId& id = isOther ? culprit.other.value_or(culprit.thread) : culprit.thread;
    const SourceLine place =
        isOther ? SourceLine{finding.otherFile, finding.otherLine} : SourceLine{finding.file, finding.line};
    std::shared_ptr<const BlockTrace> trace = traceOf(id, stop);
    const auto thread = static_cast<unsigned>(sim::linearOf(id.thread, trace->geometry.block));
    if (const auto tick = racingAccessOf(*trace, finding, isOther)) {
        land(std::move(trace), thread, *tick);
        return finding.message;
    }
    // The block's own check knows when it happened, which is at or after the go at the line that is to blame.
    Tick moment = finding.kind == FindingKind::Deadlock || finding.kind == FindingKind::TimedOut ? never : 0;
    for (const Finding& again : trace->findings) {
        if (again.kind == finding.kind && again.line == finding.line && again.culprit &&
            again.culprit->thread.block == id.block && again.culprit->thread.thread == culprit.thread.thread)
            moment = static_cast<Tick>(std::max<std::uint64_t>(again.culprit->stepsTaken, 1) - 1);
    }
    land(std::move(trace), thread, moment);
    std::optional<std::size_t> best;
    for (std::size_t index = 0; index < m_path->stops().size(); ++index) {
        if (m_trace->program->sites[m_path->stops()[index].site] != place)
            continue;
        if (finding.kind == FindingKind::NotFinite &&
            std::ranges::any_of(valuesSet({*m_trace, *m_path, index, buffers()}), isNotFinite)) {
            best = index;
            break;
        }
        best = !best || index <= m_stop ? index : best;
    }
    m_stop = best.value_or(m_stop);
    return finding.message;
}

std::string Debugger::goToOutput(std::string_view line, std::size_t earlier, const std::stop_token& stop) {
    const auto printer = m_replay.findPrinter(line, earlier, stop);
    if (!printer)
        return "No block prints just that line on the simulator.";
    const std::shared_ptr<const BlockTrace> trace = traceOf(printer->block, stop);
    // The debug build may print other digits, so the line that is most like it counts.
    const TracedPrint* best = nullptr;
    std::ptrdiff_t longest = -1;
    std::size_t equal = 0;
    forEachPrintedLine(trace->prints, [&](std::string_view text, const TracedPrint& print) {
        const std::ptrdiff_t shared = std::ranges::mismatch(text, line).in1 - text.begin() + (text == line ? 1 : 0);
        if (text == line ? equal++ <= printer->earlier : shared > longest) {
            best = &print;
            longest = shared;
        }
    });
    land(trace, best != nullptr ? best->thread : 0, best != nullptr ? best->tick : 0);
    return best != nullptr ? "This line printed it." : "This block printed it, but its debug build prints nothing.";
}

std::string Debugger::goToThread(const ThreadId& thread, const std::stop_token& stop) {
    std::shared_ptr<const BlockTrace> trace = traceOf(thread, stop);
    const auto number = static_cast<unsigned>(sim::linearOf(thread.thread, trace->geometry.block));
    if (!hasPlace() || m_trace->program != trace->program) {
        land(std::move(trace), number, 0);
        return "";
    }
    const Stop former = m_path->stops()[m_stop];
    const bool isSameWarp = trace == m_trace && number / warpLanes == m_path->warp();
    const auto isOnLine = [&](const Stop& each) { return each.site == former.site; };
    auto goes = std::ranges::count_if(std::span(m_path->stops()).first(m_stop + 1), isOnLine);
    land(std::move(trace), number, former.end - 1);
    if (isSameWarp && isOnLine(m_path->stops()[m_stop]) && sim::hasLane(former.lanes, m_path->lane()))
        return "";
    const auto asked = goes;
    for (std::size_t index = 0; goes > 0 && index < m_path->stops().size(); ++index) {
        if (isOnLine(m_path->stops()[index])) {
            m_stop = index;
            --goes;
        }
    }
    const int line = m_trace->program->sites[former.site].line;
    if (goes == asked)
        return fmt::format("This thread never runs line {}.", line);
    return goes > 0 ? fmt::format("This thread runs line {} only {}.", line,
                                  asked - goes == 1 ? "once" : fmt::format("{} times", asked - goes))
                    : "";
}

std::string Debugger::follow(const LineValue& value, const std::stop_token& stop) {
    const bool isGlobal = value.spot && value.spot->memory.space == ptx::Space::Global;
    const BlockId own = blockId();
    if (isGlobal && m_replay.listensToBlocks(own.launch)) {
        const auto other = m_replay.findWriterMeanwhile(*value.spot, own, value.tick, stop);
        if (other && landOnLastWrite(*other, *value.spot, stop))
            return fmt::format("Another block wrote {} here.", value.name);
    }
    if (value.origin.tick != never) {
        land(m_trace, value.origin.thread, value.origin.tick);
        return "";
    }
    if (!isGlobal)
        return value.spot ? fmt::format("No thread had written {}.", value.name)
                          : fmt::format("No line set {}.", value.name);
    const auto writer =
        own.launch > 0 ? m_replay.findWriter(*value.spot, {own.launch, 0}, Direction::Backward, stop) : std::nullopt;
    if (writer && landOnLastWrite(writer->block, *value.spot, stop))
        return fmt::format("Launch {} wrote {} here.", writer->block.launch + 1, value.name);
    return fmt::format("No thread of this run had written {}. {}", value.name, describeStart(value.spot->memory));
}

std::string Debugger::step(StepKind kind, Direction direction) {
    const bool isForward = direction == Direction::Forward;
    if (const std::optional<std::size_t> next = m_path->step(m_stop, kind, direction)) {
        m_stop = *next;
        return "";
    }
    if (kind == StepKind::Barrier)
        return isForward ? "This thread comes to no later barrier." : "This thread has passed no earlier barrier.";
    m_stop = isForward ? m_path->stops().size() - 1 : 0;
    return !isForward ? "This is the thread's first line."
                      : (m_trace->isCut ? "The record ends here." : "This is the thread's last line.");
}

} // namespace kp::debug

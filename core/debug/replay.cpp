#include "core/debug/replay.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/debug/watchers.h"
#include "core/sim/exec/address_map.h"
#include "core/sim/exec/block.h"
#include "core/sim/simulator_runner.h"

namespace kp::debug {

namespace {

/// Unoptimised code on one thread, with the checks on, takes about this much longer.
constexpr double timeoutFactor = 50;

LaunchPlan planToReplay(const RunRequest& run) {
    if (run.build->source.empty())
        throw badInput("The debugger needs the kernel's source.");
    LaunchPlan plan = run.plan();
    prepareSimulation(plan, {.checks = true, .threads = run.simulation.threads}, *run.build, run.debugTwin.get());
    if (!plan.simulation.isDebug && !plan.simulation.debugTwin)
        throw badInput("The debugger needs a build with -G, and the source does not compile with that.");
    plan.simulation.options.checks = false;
    plan.simulation.timeoutSeconds = timeoutFactor * run.input.project.timeoutSeconds;
    plan.continues = false;
    // A pointer to a function that one build has stored would mean nothing to the other.
    return !plan.simulation.isDebug && contains(plan.module.ptx, ".callprototype") ? planOfTwin(std::move(plan)) : plan;
}

sim::SimulatedPlan load(const LaunchPlan& plan, const std::stop_token& stop) {
    return {std::make_shared<ptx::Module>(ptx::parseAndLink(plan.module.ptx)), plan, sim::bestVectorLevel(), stop};
}

} // namespace

Replay::Replay(const RunRequest& run, const std::stop_token& stop)
    : m_plan(load(planToReplay(run), stop)), m_twin(plan().simulation.debugTwin) {
    const std::string text = m_twin ? m_twin->ptx : plan().module.ptx;
    m_debugModule = m_plan.device().loadTwin(std::make_shared<ptx::Module>(ptx::parseAndLink(text)), m_plan.module());
    BufferHolders holders(plan().buffers.size());
    forEachLaunch(plan(), holders, [&](std::size_t call) {
        m_calls.push_back(call);
        return true;
    });
    // Decoding gives memory to the variables that only the -G build names.
    for (std::size_t call = 0; call < plan().calls.size(); ++call)
        programOf(std::ranges::find(m_calls, call) - m_calls.begin());
    for (const sim::Region& region : m_plan.device().memory().regions().subspan(sim::FirstAllocatedRegion))
        m_otherVariables[region.index];
    for (std::size_t buffer = 0; buffer < plan().buffers.size(); ++buffer)
        m_otherVariables.erase(memoryOf(buffer, 0).index);
    for (auto& [index, bytes] : m_otherVariables) {
        const sim::Region& region = m_plan.device().memory().regions()[index];
        bytes.assign(region.data, region.data + region.bytes);
    }
}

MemoryId Replay::memoryOf(std::size_t buffer, std::uint64_t launch) const {
    BufferHolders holders(plan().buffers.size());
    for (std::uint64_t earlier = 0; earlier < launch; ++earlier)
        holders.swapAfter(callOf(earlier));
    return {ptx::Space::Global, static_cast<std::uint32_t>(sim::addresses::slotOf(m_plan.addressOf(buffer, holders)) -
                                                           sim::addresses::FirstRegionSlot)};
}

Replay::Prepared Replay::prepare(std::uint64_t launch, Build build) {
    Prepared prepared{m_plan.module(), nullptr, m_plan.withBuffers(callOf(launch)), plan().simulation};
    SimulationPlan& simulation = prepared.simulation;
    simulation.debugTwin.reset();
    if (build == Build::Debug) {
        prepared.module = m_debugModule;
        prepared.launch.symbol = m_twin ? m_twin->symbols.at(prepared.launch.symbol) : prepared.launch.symbol;
        simulation.resources = {{prepared.launch.symbol, {}}};
        simulation.isDebug = simulation.isTwin = simulation.options.checks = true;
        simulation.options.threads = 1;
    }
    prepared.program = &m_plan.device().prepare(prepared.module, prepared.launch, simulation);
    return prepared;
}

const sim::Program& Replay::programOf(std::uint64_t launch) {
    return *prepare(launch, Build::Debug).program;
}

bool Replay::listensToBlocks(std::uint64_t launch) {
    const sim::Program& program = *prepare(launch, Build::Optimised).program;
    return program.listensToBlocks || program.usesRuntime || callOf(launch).launch.traits.syncsGrid;
}

RunResult Replay::launchNext(Build build, std::optional<Dim3> onlyBlock, const Simulator::Equipper& watch,
                             const std::stop_token& stop) {
    const std::uint64_t launch = m_next.value();
    Prepared prepared = prepare(launch, build);
    SimulationOptions& options = prepared.simulation.options;
    options.checks = options.checks && onlyBlock;
    if (onlyBlock) {
        options.threads = 1;
        options.suspects = {*onlyBlock};
        options.onlyBlock = listensToBlocks(launch) ? std::nullopt : onlyBlock;
    }
    m_next.reset();
    m_plan.device().watchWith(watch);
    RunResult result =
        m_plan.device().run(prepared.module, *prepared.program, prepared.launch, prepared.simulation, {stop});
    m_plan.device().watchWith(nullptr);
    m_next = launch;
    return result;
}

bool Replay::advance(const Simulator::Equipper& watch, const std::stop_token& stop) {
    const bool isCompleted =
        launchNext(listensToBlocks(m_next.value()) ? Build::Debug : Build::Optimised, std::nullopt, watch, stop)
            .isCompleted;
    m_plan.swapAfter(callOf((*m_next)++));
    return isCompleted;
}

void Replay::seek(std::uint64_t launch, const std::stop_token& stop) {
    if (!m_next || *m_next > launch) {
        m_next.reset();
        m_plan.rewind(stop);
        sim::GlobalMemory& memory = m_plan.device().memory();
        for (const auto& [index, bytes] : m_otherVariables)
            std::ranges::copy(bytes, memory.regions()[index].data);
        for (const sim::Region& region : memory.regions())
            memory.freeOnHeap(region.address());
        m_next = 0;
    }
    while (*m_next < launch) {
        if (!advance(nullptr, stop))
            throw badInput("Launch {} does not end, so launch {} never starts.", *m_next, launch + 1);
    }
}

RunResult Replay::tryNext(Build build, const Dim3& block, const Simulator::Equipper& watch,
                          const std::function<void()>& look, const std::stop_token& stop) {
    const std::uint64_t launch = m_next.value();
    UndoLog log;
    RunResult result;
    try {
        result = launchNext(
            build, block,
            [&](sim::Block& each) {
                each.addObserver(log.makeObserver());
                if (watch)
                    watch(each);
            },
            stop);
        look();
    } catch (const TraceIsFull&) {
        m_plan.device().watchWith(nullptr);
    }
    log.undo(m_plan.device().memory());
    // What a kernel has allocated or freed cannot be taken back.
    m_next = programOf(launch).usesRuntime ? std::nullopt : std::optional(launch);
    return result;
}

std::shared_ptr<const BlockTrace> Replay::record(BlockId block, const std::stop_token& stop) {
    seek(block.launch, stop);
    const sim::Geometry geometry = sim::Geometry::of(callOf(block.launch).launch);
    auto trace = std::make_shared<BlockTrace>(
        BlockTrace{&programOf(block.launch), geometry, block.launch, sim::coordinatesOf(block.number, geometry.grid)});
    RunResult result = tryNext(
        Build::Debug, trace->block, [&](sim::Block& each) { each.addObserver(makeRecorder(each, *trace)); }, [] {},
        stop);
    if (trace->steps.empty())
        throw badInput("The launch ends before that block starts. {}",
                       result.findings.empty() ? "" : result.findings.front().message);
    trace->isCut = !result.simulation;
    trace->findings = std::move(result.findings);
    if (trace->isCut)
        trace->notes.push_back(fmt::format("The record of this block ends at the limit of {}. Look for a loop that "
                                           "never ends, or use a smaller problem.",
                                           formatBytes(limits::traceBytes)));
    if (listensToBlocks(block.launch))
        trace->notes.emplace_back("This kernel's blocks affect each other. Here they run one after another, so values "
                                  "can differ from those of the run.");
    if (m_twin && result.isCompleted && m_next)
        compareWithOptimised(*trace, stop);
    return trace;
}

/// Only what the block stores plainly: the sum of an atomic holds what other blocks add.
void Replay::compareWithOptimised(BlockTrace& trace, const std::stop_token& stop) {
    std::optional<Difference> largest;
    tryNext(
        Build::Optimised, trace.block, nullptr,
        [&] { largest = largestDifference(trace, plan().buffers, m_plan.device().memory()); }, stop);
    if (largest && (!listensToBlocks(trace.launch) || !largest->isRounding)) {
        trace.notes.push_back(fmt::format(
            "The debug build computes another result than the optimised one: {} is {} here, and {} there. {}",
            largest->name, largest->debugValue, largest->optimisedValue,
            largest->isRounding
                ? "That is only rounding: the optimiser fuses multiplications with additions."
                : "Look for a race, a value that was never set, or code under #ifdef __CUDACC_DEBUG__."));
    }
}

std::optional<Replay::Writer> Replay::findWriter(const Spot& spot, BlockId from, Direction direction,
                                                 const std::stop_token& stop) {
    const bool isForward = direction == Direction::Forward;
    std::optional<Writer> nearest;
    seek(isForward ? from.launch : 0, stop);
    for (bool goesOn = true;
         goesOn && *m_next < launchCount() && (isForward ? !nearest : BlockId{*m_next, 0} < from);) {
        const std::uint64_t launch = *m_next;
        // On one thread the last in time is known. Otherwise the order of the grid stands in for it.
        const bool goesByTime = !isForward && listensToBlocks(launch);
        std::mutex mutex;
        std::optional<BlockId> best;
        std::uint64_t writes = 0;
        goesOn = advance(
            [&](sim::Block& block) {
                block.addObserver(makeSpotWatcher(spot, [&](unsigned lanes) {
                    const BlockId own{
                        launch, sim::linearOf(block.launch().indexOf(block.number()), block.launch().geometry.grid)};
                    const std::scoped_lock lock(mutex);
                    writes += lanes;
                    if (isForward ? from < own && (!best || own < *best)
                                  : own < from && (!best || *best < own || goesByTime))
                        best = own;
                }));
            },
            stop);
        if (best)
            nearest = {*best, writes};
    }
    return nearest;
}

std::optional<BlockId> Replay::findWriterMeanwhile(const Spot& spot, BlockId block, Tick moment,
                                                   const std::stop_token& stop) {
    seek(block.launch, stop);
    const Dim3& grid = callOf(block.launch).launch.grid;
    const auto numberOf = [&](const sim::Block& each) {
        return sim::linearOf(each.launch().indexOf(each.number()), grid);
    };

    std::optional<BlockId> last;
    bool hasPassed = false;
    advance(
        [&](sim::Block& each) {
            each.addObserver(makeSpotWatcher(
                spot,
                [&](unsigned /*lanes*/) {
                    if (!hasPassed)
                        last = numberOf(each) != block.number ? std::optional(BlockId{block.launch, numberOf(each)})
                                                              : std::nullopt;
                },
                [&] { hasPassed = hasPassed || (each.stepsRun() > moment && numberOf(each) == block.number); }));
        },
        stop);
    return last;
}

std::optional<Replay::Printer> Replay::findPrinter(std::string_view line, std::size_t earlier,
                                                   const std::stop_token& stop) {
    seek(0, stop);
    for (bool goesOn = true; goesOn && *m_next < launchCount();) {
        const std::uint64_t launch = *m_next;
        std::mutex mutex;
        std::map<std::uint64_t, std::size_t> counts; // By block, for as many of the first as could matter.
        goesOn = advance(
            [&](sim::Block& block) {
                block.addObserver(makeLineWatcher(line, [&] {
                    const std::scoped_lock lock(mutex);
                    ++counts[sim::linearOf(block.launch().indexOf(block.number()), block.launch().geometry.grid)];
                    if (counts.size() > earlier + 1)
                        counts.erase(std::prev(counts.end()));
                }));
            },
            stop);
        for (const auto& [block, count] : counts) {
            if (earlier < count)
                return Printer{{launch, block}, earlier};
            earlier -= count;
        }
    }
    return std::nullopt;
}

void forEachPrintedLine(std::span<const TracedPrint> prints,
                        const std::function<void(std::string_view, const TracedPrint&)>& visit) {
    std::string line;
    const TracedPrint* first = nullptr;
    for (const TracedPrint& print : prints) {
        for (const char character : print.text) {
            first = first != nullptr ? first : &print;
            if (character == '\n')
                visit(std::exchange(line, {}), *std::exchange(first, nullptr));
            else
                line += character;
        }
    }
    if (first != nullptr)
        visit(line, *first);
}

} // namespace kp::debug

#include "core/sim/simulator.h"

#include "core/base/overloaded.h"
#include "core/base/text.h"
#include "core/base/this_process.h"
#include "core/base/units.h"
#include "core/device/launch_limits.h"
#include "core/sim/checks/checks.h"
#include "core/sim/checks/profiler.h"
#include "core/sim/checks/race_check.h"
#include "core/sim/checks/reconciling.h"
#include "core/sim/decode/program_builder.h"
#include "core/sim/exec/tensor_box.h"
#include "core/sim/grid_runner.h"

namespace kp {
namespace {

void requireFit(const KernelLaunch& launch, const sim::Program& program, const SimulationPlan& simulation) {
    KernelResources resources;
    for (const sim::SharedArray& array : program.sharedArrays)
        resources.sharedBytes += array.kind == sim::SharedArray::Kind::Static ? array.bytes : 0;
    const auto known = simulation.resources.find(launch.symbol);
    checkLaunchByArchitecture(launch, simulatorFor(simulation.capability, simulation.multiprocessors),
                              known != simulation.resources.end() ? known->second : resources, launch.traits.syncsGrid);
}

std::optional<LineCoverage> coverageOf(const sim::Launch& launch) {
    if (launch.stepsReached.empty())
        return std::nullopt;
    const sim::Program& program = launch.program;
    LineCoverage found;
    std::size_t reachedEnd = 0;
    std::pair<sim::Site, bool> former;
    for (std::size_t index = 0; index < program.code.size(); ++index) {
        const sim::Instruction& step = program.code[index];
        if (launch.stepsReached[index] != 0) // Of a straight run, only the first step is marked.
            reachedEnd = std::max(reachedEnd, index + std::max(step.run.length, 1U));
        const std::pair now{step.site, index < reachedEnd};
        if (step.isCounted && step.hasOwnLine && std::exchange(former, now) != now)
            (index < reachedEnd ? found.ran : found.notRun).push_back(program.sites[step.site]);
    }
    LineCoverage lines;
    lines.add(found);
    return lines;
}

void requireWholeGridInFlight(const sim::Launch& launch) {
    if (launch.isSampled())
        throw badInput("The kernel waits for its whole grid, so it cannot run on a sample of the blocks.");
    if (launch.blockCount > mostBlocksInFlight(launch)) {
        throw badInput("The kernel waits for its whole grid, so all {} must be in flight at once, but the simulator's "
                       "limit is {}.",
                       counted(launch.blockCount, "block"), groupDigits(mostBlocksInFlight(launch)));
    }
}

/// With a volatile store or a system-wide atomic, a kernel can tell the host that it may read.
std::vector<DeviceRange> unannouncedHostWrites(const sim::Launch& launch) {
    const auto maySignal = [](const std::string& opcode) {
        return contains(opcode, ".sys") || (opcode.starts_with("st.volatile") && !contains(opcode, ".shared"));
    };
    std::vector<DeviceRange> ranges;
    if (!launch.hostWrites.empty() && std::ranges::none_of(launch.program.opcodes, maySignal)) {
        for (const auto& [start, written] : launch.hostWrites)
            ranges.push_back({start + written.start, written.end - written.start});
    }
    return ranges;
}

bool decodesAlike(const SimulationPlan& one, const SimulationPlan& other) {
    const auto essence = [](const SimulationPlan& plan) {
        return std::tie(plan.userFiles, plan.isDebug, plan.returnLines, plan.options.checks,
                        plan.options.tracesNotFinite);
    };
    return essence(one) == essence(other);
}

} // namespace

std::optional<DeviceAddress> Simulator::allocate(const Allocation& allocation) {
    return m_memory.allocate(allocation);
}

void Simulator::write(DeviceAddress target, ByteView bytes) {
    std::ranges::copy(bytes, m_memory.bytesToWrite(target, bytes.size()).begin());
}

void Simulator::read(DeviceAddress source, std::span<std::uint8_t> target) {
    std::ranges::copy(m_memory.bytesAt(source, target.size()), target.begin());
}

ModuleId Simulator::load(const ModuleImage& image) {
    return load(std::make_shared<ptx::Module>(ptx::parseAndLink(image.ptx)));
}

ModuleId Simulator::load(std::shared_ptr<const ptx::Module> parsed) {
    m_modules.push_back({{std::move(parsed), m_memory}});
    return static_cast<ModuleId>(m_modules.size() - 1);
}

ModuleId Simulator::loadTwin(std::shared_ptr<const ptx::Module> parsed, ModuleId original) {
    const ModuleId twin = load(std::move(parsed));
    moduleOf(twin).linked.shareVariablesOf(moduleOf(original).linked);
    return twin;
}

Simulator::Module& Simulator::moduleOf(ModuleId module) {
    if (module >= m_modules.size())
        throw badInput("The simulator has no module {}.", module);
    return m_modules[module];
}

std::optional<DeviceRange> Simulator::findVariable(ModuleId module, const std::string& symbol) {
    sim::LinkedModule& linked = moduleOf(module).linked;
    const ptx::Variable* variable = linked.variableNamed(symbol);
    if (variable == nullptr || !sim::LinkedModule::isDefined(*variable))
        return std::nullopt;
    return DeviceRange{linked.addressOf(*variable), variable->bytes};
}

void Simulator::moveVariable(ModuleId module, const std::string& symbol, DeviceAddress address) {
    sim::LinkedModule& linked = moduleOf(module).linked;
    if (const ptx::Variable* variable = linked.variableNamed(symbol))
        linked.placeAt(*variable, address);
}

TextureHandle Simulator::createTexture(const TextureImage& image) {
    return m_memory.addTexture(image);
}

void Simulator::destroyTexture(TextureHandle texture) {
    m_memory.dropTexture(texture);
}

Bytes Simulator::encodeTensorMap(const TensorMap& map) {
    return rawBytesOf(sim::StoredTensorMap::of(map));
}

const sim::Program& Simulator::prepare(ModuleId module, const KernelLaunch& launch, const SimulationPlan& simulation) {
    Module& loaded = moduleOf(module);
    const bool isStreamlined = !m_keepsRegisters && !(simulation.isDebug && simulation.options.checks);
    if (!decodesAlike(loaded.decodedFor, simulation) || loaded.isStreamlined != isStreamlined) {
        loaded.isStreamlined = isStreamlined;
        loaded.kernels.clear();
        loaded.decodedFor = simulation;
    }
    auto known = loaded.kernels.find(launch.symbol);
    if (known == loaded.kernels.end()) {
        sim::DecodeOptions options{.userFiles = simulation.userFiles,
                                   .level = m_level,
                                   .isChecked = simulation.options.checks,
                                   .tracesNotFinite = simulation.options.tracesNotFinite,
                                   .isStreamlined = isStreamlined,
                                   .describesSource = simulation.isDebug && !isStreamlined};
        if (simulation.isDebug && simulation.returnLines)
            options.returnLines = *simulation.returnLines;
        known = loaded.kernels.emplace(launch.symbol, decodeProgram(loaded.linked, launch.symbol, options)).first;
    }
    requireFit(launch, known->second, simulation);
    return known->second;
}

RunResult Simulator::launch(ModuleId module, const KernelLaunch& launch, const SimulationPlan& simulation,
                            const RunControl& control) {
    const sim::Program& program = prepare(module, launch, simulation);
    control.onKernel(true);
    RunResult result = run(module, program, launch, simulation, control);
    control.onKernel(false);
    sim::dropEchoesOfRaces(result.findings);
    return result;
}

std::pair<const sim::Program*, KernelLaunch> Simulator::prepareChild(ModuleId module, sim::ChildLaunch child,
                                                                     const SimulationPlan& simulation) {
    const ptx::Function* kernel = moduleOf(module).linked.functionAt(child.kernel);
    if (kernel == nullptr)
        throw badInput("{:#x} is no kernel.", child.kernel);
    KernelLaunch launch{
        .symbol = kernel->name, .grid = child.grid, .block = child.block, .sharedBytes = child.sharedBytes};
    const sim::Program& program = prepare(module, launch, simulation);
    for (const sim::KernelParameter& place : program.parameters) {
        child.parameters.resize(std::max(child.parameters.size(), place.offset + place.bytes));
        const ByteView value = ByteView(child.parameters).subspan(place.offset, place.bytes);
        launch.parameters.emplace_back(value.begin(), value.end());
    }
    return {&program, std::move(launch)};
}

RunResult Simulator::run(ModuleId module, const sim::Program& program, const KernelLaunch& launch,
                         const SimulationPlan& simulation, const RunControl& control, double secondsSpent) {
    const Stopwatch watch;
    std::deque<sim::ChildWork> pending;
    RunResult whole = runGrid(program, launch, simulation, control, secondsSpent, pending);
    const auto runChild = [&](sim::ChildLaunch& child) {
        const auto [kernel, childLaunch] = prepareChild(module, std::move(child), simulation);
        const double spent = simulation.progressRenewsTimeout ? 0 : secondsSpent + watch.milliseconds() / 1000;
        if (spent > simulation.timeoutSeconds)
            throw badInput("The time-out of {} s came before the last of them had run.", simulation.timeoutSeconds);
        RunResult next = runGrid(*kernel, childLaunch, simulation, control, spent, pending);
        whole.simulation->blocksInGrid += next.simulation->blocksInGrid;
        appendResult(whole, std::move(next), "");
    };
    const auto copy = [&](sim::ChildCopy& work) {
        std::memmove(m_memory.bytesToWrite(work.target.address, work.target.bytes).data(),
                     m_memory.bytesAt(work.source, work.target.bytes).data(), work.target.bytes);
    };
    const auto fill = [&](sim::ChildFill& work) {
        std::ranges::fill(m_memory.bytesToWrite(work.target.address, work.target.bytes), work.value);
    };
    while (whole.isCompleted && !pending.empty()) {
        throwIfStopped(control.stop);
        sim::ChildWork work = std::move(pending.front());
        pending.pop_front();
        try {
            std::visit(Overloaded{runChild, copy, fill}, work);
        } catch (const Error& error) {
            if (error.kind() != ErrorKind::BadInput)
                throw;
            whole.findings.push_back(
                {FindingKind::Fault,
                 fmt::format("The launches and copies that the kernel queued failed. {}", error.what())});
            whole.isCompleted = false;
        }
    }
    return whole;
}

RunResult Simulator::runGrid(const sim::Program& program, const KernelLaunch& launch, const SimulationPlan& simulation,
                             const RunControl& control, double secondsSpent, std::deque<sim::ChildWork>& pending) {
    const SimulationOptions& options = simulation.options;
    const Stopwatch watch;
    m_memory.bind(program, launch.parameters);
    sim::Geometry geometry = sim::Geometry::of(launch);
    geometry.multiprocessors = std::max(simulation.multiprocessors, 1U);
    sim::Launch grid(program, geometry, m_memory, options);
    grid.runtime.heapBytes = simulation.heapBytes;
    if (simulation.isDebug && (options.checks || options.recordsLines))
        grid.stepsReached.resize(program.code.size());
    if (launch.traits.syncsGrid)
        requireWholeGridInFlight(grid);
    const auto races = options.checks ? std::make_unique<sim::RaceCheck>(program, m_memory) : nullptr;
    sim::Profiler profiler(program);
    const auto equipBlock = [&](sim::Block& block) {
        block.addObserver(makeBoundsCheck(block));
        if (options.checks) {
            block.addObserver(races->makeObserver(block));
            const auto reads = simulation.isDebug ? std::make_shared<sim::UnwrittenReads>() : nullptr;
            block.addObserver(makeInitialisationCheck(block, reads));
            block.addObserver(makeSyncCheck(block));
            if (simulation.isDebug) {
                block.addObserver(makeUndefinedValueCheck(block, simulation, reads));
                block.addObserver(makeObjectCheck(block, simulation));
            }
            if (program.hasWarpgroups && !simulation.isDebug)
                block.addObserver(makeAccumulatorCheck(block));
            block.addObserver(makeWriteMarker(block));
        }
        if (options.profiles)
            block.addObserver(profiler.makeObserver(block));
        if (m_equip)
            m_equip(block);
    };
    const auto equip = [&](sim::Cluster& cluster) {
        for (const auto& block : cluster.blocks())
            equipBlock(*block);
        if (options.checks && program.hasAsyncWork)
            addAsyncCheck(cluster);
    };
    const unsigned threads = program.usesRuntime ? 1 : (options.threads > 0 ? options.threads : usableCores());
    m_memory.allowReuse(!options.checks);
    const UInt128 warps = UInt128{grid.blockCount} * geometry.warps();
    std::uint64_t& stepsPerWarp = m_stepsPerWarp.try_emplace(launch.symbol, UINT32_MAX).first->second;
    // A check starts on one thread, so that a small grid takes its locks in the same order every time.
    const auto expectedSteps =
        options.checks ? 0 : static_cast<std::uint64_t>(std::min<UInt128>(warps * stepsPerWarp, UINT64_MAX));
    const sim::GridOutcome outcome = sim::runGrid(
        grid,
        {threads, simulation.timeoutSeconds, equip, secondsSpent, simulation.progressRenewsTimeout, expectedSteps},
        control);
    stepsPerWarp = static_cast<std::uint64_t>(outcome.stepsRun / warps) + 1;
    m_memory.allowReuse(true);
    for (std::vector<sim::ChildWork>* queue : {&grid.runtime.queuedAtTail, &grid.runtime.queued})
        pending.insert(pending.begin(), std::move_iterator(queue->begin()), std::move_iterator(queue->end()));
    const bool isCompleted = outcome.blocksEnded == grid.blockCount;
    std::vector<Finding> findings = outcome.findings.findings(grid);
    std::vector<Finding> hints =
        options.checks && !simulation.isTwin ? findDoubleArithmetic(program) : std::vector<Finding>();
    std::ranges::copy_if(findings, std::back_inserter(hints), isHint, &Finding::kind);
    std::erase_if(findings, [](const Finding& finding) { return isHint(finding.kind); });
    for (const sim::Region& region : options.checks ? m_memory.regions() : std::span<const sim::Region>()) {
        if (region.writtenBytes && region.isWritten)
            region.writtenBytes->settle();
    }
    return {.isCompleted = isCompleted,
            .findings = std::move(findings),
            .hints = std::move(hints),
            .output = grid.output.text(),
            .isOutputCut = grid.output.isCut(),
            .assertOutput = grid.assertOutput.text(),
            .simulation = SimulationResult{
                .milliseconds = watch.milliseconds(),
                .wasChecked = options.checks,
                .blocksRun = outcome.blocksEnded,
                .blocksInGrid = launch.grid.volume(),
                .stepsRun = outcome.stepsRun,
                .isSampled = grid.isSampled(),
                .profile = options.profiles && isCompleted ? std::optional(profiler.profile()) : std::nullopt,
                .lines = coverageOf(grid),
                .firstNaN = grid.firstNaN.origin(),
                .firstInfinity = grid.firstInfinity.origin(),
                .usedIllegalAddress = grid.usedIllegalAddress,
                .spunInVain = grid.spunInVain,
                .hostWrites = unannouncedHostWrites(grid),
                .suspects = grid.suspects()}};
}

} // namespace kp

#include "core/sim/simulator.h"

#include "core/base/text.h"
#include "core/base/this_process.h"
#include "core/base/units.h"
#include "core/device/launch_limits.h"
#include "core/sim/checks/checks.h"
#include "core/sim/checks/profiler.h"
#include "core/sim/checks/race_check.h"
#include "core/sim/checks/reconciling.h"
#include "core/sim/decode/program_builder.h"
#include "core/sim/grid_runner.h"

namespace kp {
namespace {

void requireFit(const KernelLaunch& launch, const sim::Program& program) {
    const DeviceInfo device = simulatorInfo();
    KernelLimits limits{.maxThreadsPerBlock = device.maxThreadsPerBlock};
    for (const sim::SharedArray& array : program.sharedArrays)
        limits.staticSharedBytes += array.kind == sim::SharedArray::Kind::Static ? array.bytes : 0;
    checkLaunchLimits(launch, device, limits);
    constexpr unsigned largestCluster = 16; // An H100's.
    if (const std::uint64_t blocks = sim::Geometry::of(launch).blocksInCluster(); blocks > largestCluster)
        throw refusal(LaunchPart::Cluster, "It has {} blocks, but the limit of the {} is {}.", blocks, device.name,
                      largestCluster);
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
    std::ranges::copy(bytes, m_memory.bytesAt(target, bytes.size()).begin());
}

void Simulator::read(DeviceAddress source, std::span<std::uint8_t> target) {
    std::ranges::copy(m_memory.bytesAt(source, target.size()), target.begin());
}

ModuleId Simulator::load(const ModuleImage& image) {
    return load(std::make_shared<ptx::Module>(ptx::parse(image.ptx)));
}

ModuleId Simulator::load(std::shared_ptr<const ptx::Module> parsed) {
    m_modules.push_back({{std::move(parsed), m_memory}});
    return static_cast<ModuleId>(m_modules.size() - 1);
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

const sim::Program& Simulator::prepare(ModuleId module, const KernelLaunch& launch, const SimulationPlan& simulation) {
    Module& loaded = moduleOf(module);
    if (!decodesAlike(loaded.decodedFor, simulation)) {
        loaded.kernels.clear();
        loaded.decodedFor = simulation;
    }
    auto known = loaded.kernels.find(launch.symbol);
    if (known == loaded.kernels.end()) {
        sim::DecodeOptions options{.userFiles = simulation.userFiles,
                                   .level = m_level,
                                   .findsAccessUses = simulation.options.checks,
                                   .tracesNotFinite = simulation.options.tracesNotFinite};
        if (simulation.isDebug && simulation.returnLines)
            options.returnLines = *simulation.returnLines;
        known = loaded.kernels.emplace(launch.symbol, decodeProgram(loaded.linked, launch.symbol, options)).first;
    }
    requireFit(launch, known->second);
    return known->second;
}

RunResult Simulator::launch(ModuleId module, const KernelLaunch& launch, const SimulationPlan& simulation,
                            const RunControl& control) {
    const sim::Program& program = prepare(module, launch, simulation);
    control.onKernel(true);
    RunResult result = run(program, launch, simulation, control);
    control.onKernel(false);
    sim::dropEchoesOfRaces(result.findings);
    return result;
}

RunResult Simulator::run(const sim::Program& program, const KernelLaunch& launch, const SimulationPlan& simulation,
                         const RunControl& control, double secondsSpent) {
    const SimulationOptions& options = simulation.options;
    const Stopwatch watch;
    m_memory.bind(program, launch.parameters);
    sim::Launch grid(program, sim::Geometry::of(launch), m_memory, options.sampleBlocks);
    if (launch.traits.syncsGrid)
        requireWholeGridInFlight(grid);
    const auto races = options.checks ? std::make_unique<sim::RaceCheck>(m_memory) : nullptr;
    sim::Profiler profiler(program);
    const auto equip = [&](sim::Block& block) {
        block.addObserver(makeBoundsCheck(block));
        if (options.checks) {
            block.addObserver(races->makeObserver(block));
            block.addObserver(makeInitialisationCheck(block));
            block.addObserver(makeSyncCheck(block));
        }
        if (options.profiles)
            block.addObserver(profiler.makeObserver(block));
        if (m_makeObserver)
            block.addObserver(m_makeObserver(block));
    };
    const sim::GridOutcome outcome = runGrid(
        grid, {options.threads > 0 ? options.threads : usableCores(), simulation.timeoutSeconds, equip, secondsSpent},
        control);

    const bool isCompleted = outcome.blocksEnded == grid.blockCount;
    return {.isCompleted = isCompleted,
            .findings = outcome.findings.findings(program),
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
                .firstNaN = grid.firstNaN.origin(),
                .firstInfinity = grid.firstInfinity.origin()}};
}

} // namespace kp

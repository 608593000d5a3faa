#include "core/sim/chain_runner.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/base/this_process.h"
#include "core/base/units.h"
#include "core/device/launch_limits.h"
#include "core/sim/checks/checks.h"
#include "core/sim/checks/profiler.h"
#include "core/sim/checks/race_check.h"
#include "core/sim/grid_runner.h"

namespace kp::sim {
namespace {

void requireFit(const KernelCall& call, const Program& program) {
    const DeviceInfo device = simulatorInfo();
    KernelLimits limits{.maxThreadsPerBlock = device.maxThreadsPerBlock};
    for (const SharedArray& array : program.sharedArrays)
        limits.staticSharedBytes += array.kind == SharedArray::Kind::Static ? array.bytes : 0;
    checkLaunchLimits(call, device, limits);
    if (call.grid.volume() == 0 || call.block.volume() == 0)
        throw badInput("The grid and the block must not be empty.");
}

void requireWholeGridInFlight(const Launch& launch) {
    if (launch.isSampled())
        throw badInput("The kernel waits for its whole grid, so it cannot run on a sample of the blocks.");
    if (launch.blockCount > mostBlocksInFlight(launch)) {
        throw badInput("The kernel waits for its whole grid, so all {} must be in flight at once, but the simulator's "
                       "limit is {}.",
                       counted(launch.blockCount, "block"), groupDigits(mostBlocksInFlight(launch)));
    }
}

class ChainRunner {
public:
    ChainRunner(const LaunchPlan& plan, GlobalMemory& memory, const RunControl& control)
        : m_options(plan.simulation.options), m_timeoutSeconds(plan.simulation.timeoutSeconds),
          m_launches(plan.launchCount()), m_memory(memory), m_control(control) {
        m_pass.result.simulation = SimulationResult{.wasChecked = m_options.checks};
        for (const KernelCall& call : plan.calls)
            simulation().blocksInGrid += call.grid.volume() * call.repeats * plan.cycles;
    }

    /// False where it did not complete.
    bool run(const Program& program, const KernelCall& call) {
        throwIfStopped(m_control.stop);
        if (m_watch.milliseconds() > 1000 * m_timeoutSeconds && m_done > 0)
            return timeOut();
        m_memory.bind(program, call);
        Launch launch(
            program,
            {call.grid, call.block, call.cluster ? call.cluster : call.traits.requiredCluster, call.sharedBytes},
            m_memory, m_options.sampleBlocks);
        if (call.traits.syncsGrid)
            requireWholeGridInFlight(launch);

        const auto races = m_options.checks ? std::make_unique<RaceCheck>(m_memory) : nullptr;
        Profiler profiler(program);
        const auto equip = [&](Block& block) {
            block.addObserver(makeBoundsCheck(block));
            if (m_options.checks) {
                block.addObserver(races->makeObserver(block));
                block.addObserver(makeInitialisationCheck(block));
                block.addObserver(makeSyncCheck(block));
            }
            if (m_options.profiles)
                block.addObserver(profiler.makeObserver(block));
        };
        const GridOutcome outcome =
            runGrid(launch,
                    {m_options.threads > 0 ? m_options.threads : usableCores(), m_timeoutSeconds, equip,
                     m_watch.milliseconds() / 1000},
                    {m_control.stop, m_control.onKernel, [this](double fraction) { report(fraction); }});
        record(launch, outcome, call);
        m_pass.result.isCompleted = outcome.blocksEnded == launch.blockCount;
        if (m_options.profiles)
            m_profile.add(profiler.profile());
        ++m_done;
        if (m_done < m_launches && m_watch.milliseconds() > m_reportedAt + 100)
            report(0);
        return m_pass.result.isCompleted;
    }

    Pass finish() {
        simulation().milliseconds = m_watch.milliseconds();
        if (m_options.profiles && m_pass.result.isCompleted)
            simulation().profile = std::move(m_profile);
        m_pass.result.isBufferWritten = m_memory.writtenBuffers();
        return std::move(m_pass);
    }

private:
    SimulationResult& simulation() { return *m_pass.result.simulation; }

    void report(double fraction) {
        m_reportedAt = m_watch.milliseconds();
        m_control.onProgress((static_cast<double>(m_done) + fraction) / static_cast<double>(m_launches));
    }

    bool timeOut() {
        m_pass.result.findings.push_back(
            {FindingKind::TimedOut,
             fmt::format("The simulation was stopped at the time-out of {} s, after {} of {}. The simulator is far "
                         "slower than a GPU: use a smaller problem or fewer launches, or raise the time-out.",
                         m_timeoutSeconds, groupDigits(m_done), counted(m_launches, "launch", "launches"))});
        return m_pass.result.isCompleted = false;
    }

    void record(const Launch& launch, const GridOutcome& outcome, const KernelCall& call) {
        RunResult& result = m_pass.result;
        const std::string when =
            fmt::format("launch {} of {}, in step {}", groupDigits(m_done + 1), groupDigits(m_launches), call.step + 1);
        const std::size_t earlier = result.findings.size();
        for (Finding& finding : outcome.findings.findings(launch.program)) {
            const auto end = result.findings.begin() + static_cast<std::ptrdiff_t>(earlier);
            const auto same = std::find_if(result.findings.begin(), end, [&](const Finding& each) {
                return std::tie(each.kind, each.file, each.line, each.otherLine) ==
                       std::tie(finding.kind, finding.file, finding.line, finding.otherLine);
            });
            if (m_launches > 1)
                finding.message += fmt::format(" That was {}.", when);
            if (same != end)
                same->count += finding.count;
            else
                result.findings.push_back(std::move(finding));
        }
        const std::string output = launch.output.text();
        result.isOutputCut = result.isOutputCut || result.output.size() + output.size() > limits::printfBytes;
        result.output += result.isOutputCut ? "" : output;
        result.isOutputCut = result.isOutputCut || launch.output.isCut();
        result.assertOutput += launch.assertOutput.text();

        const auto adopt = [&](std::optional<Origin>& kept, const FirstOrigin& found) {
            if (!kept && (kept = found.origin()) && m_launches > 1)
                kept->deed += fmt::format(" ({})", when);
        };
        adopt(simulation().firstNaN, launch.firstNaN);
        adopt(simulation().firstInfinity, launch.firstInfinity);
        simulation().blocksRun += outcome.blocksEnded;
        simulation().isSampled = simulation().isSampled || launch.isSampled();
        m_pass.stepsRun += outcome.stepsRun;
    }

    const SimulationOptions& m_options;
    double m_timeoutSeconds;
    std::uint64_t m_launches;
    GlobalMemory& m_memory;
    const RunControl& m_control;
    Stopwatch m_watch;
    double m_reportedAt = 0;
    std::uint64_t m_done = 0;
    Profile m_profile;
    Pass m_pass;
};

} // namespace

ChainPrograms::ChainPrograms(const ptx::Module& module, const LaunchPlan& plan, DecodeOptions options) {
    std::vector<std::string> symbols;
    for (const BufferSpec& buffer : plan.buffers) {
        if (!buffer.symbol.empty())
            symbols.push_back(buffer.symbol);
    }
    // Each kernel may reach variables that the ones before did not. Those are then decoded again, with all of them.
    for (bool isSettled = false; !isSettled;) {
        m_programs.clear();
        for (const KernelCall& call : plan.calls) {
            if (m_programs.contains(call.symbol))
                continue;
            options.firstVariables = symbols;
            const Program& program = m_programs[call.symbol] = decodeProgram(module, call.symbol, options);
            symbols.clear();
            for (const ModuleVariable& variable : program.variables)
                symbols.push_back(variable.symbol);
        }
        isSettled = std::ranges::all_of(
            m_programs, [&](const auto& each) { return each.second.variables.size() == symbols.size(); });
    }
    for (const KernelCall& call : plan.calls)
        requireFit(call, of(call));
}

Pass runChain(const ChainPrograms& programs, const LaunchPlan& plan, GlobalMemory& memory, const RunControl& control) {
    const std::vector<KernelCall>& calls = plan.calls;
    control.onKernel(true);
    ChainRunner runner(plan, memory, control);
    forEachLaunch(plan, memory.holders(),
                  [&](std::size_t index) { return runner.run(programs.of(calls[index]), calls[index]); });
    Pass pass = runner.finish();
    control.onKernel(false);
    return pass;
}

} // namespace kp::sim

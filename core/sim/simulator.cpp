#include "core/sim/simulator.h"

#include "core/base/error.h"
#include "core/ptx/module.h"
#include "core/sim/chain_runner.h"
#include "core/sim/checks/reconciling.h"

namespace kp {
namespace {

using namespace sim;

/// The -G build runs on as many blocks as take this many steps in the optimised one, and on the first and the last.
constexpr std::uint64_t stepsForDebugTwin = 50'000;

/// The last module that was parsed, since the next run is often of the same.
class ParsedModule {
public:
    const ptx::Module& of(const std::string& text) {
        if (!m_module || text != m_text) {
            m_module.reset();
            m_text = text;
            m_module = ptx::parse(text);
        }
        return *m_module;
    }

private:
    std::string m_text;
    std::optional<ptx::Module> m_module;
};

Error noTimes() {
    return badInput("The simulator gives no times: its speed says nothing about a GPU's.");
}

LaunchPlan planOfTwin(LaunchPlan plan) {
    const DebugTwin twin = std::exchange(plan.simulation.debugTwin, std::nullopt).value();
    const auto translate = [&](std::string& symbol) {
        if (const auto known = twin.symbols.find(symbol); known != twin.symbols.end())
            symbol = known->second;
    };
    for (KernelCall& call : plan.calls)
        translate(call.symbol);
    for (BufferSpec& buffer : plan.buffers)
        translate(buffer.symbol);
    plan.module.ptx = twin.ptx;
    plan.simulation.options = {.checks = true, .threads = plan.simulation.options.threads};
    return plan;
}

class Simulator : public Device {
public:
    explicit Simulator(VectorLevel level) : m_level(level) {}

    RunResult launch(const LaunchPlan& plan, const RunControl& control) override {
        std::unique_ptr<GlobalMemory> memory = std::move(m_memory);
        if (!plan.canContinue(m_lastPlan))
            memory.reset();
        if (plan.module.ptx.empty())
            throw badInput("The simulator runs PTX, and this build has none.");
        const SimulationPlan& simulation = plan.simulation;
        DecodeOptions options = decodeOptions(simulation, simulation.isDebug);
        options.tracesNotFinite = simulation.options.tracesNotFinite;
        const ChainPrograms programs(m_module.of(plan.module.ptx), plan, options);
        if (memory)
            memory->updateVariables(plan.buffers, control.stop);
        else
            memory = std::make_unique<GlobalMemory>(programs.variables(), plan.buffers, control.stop);

        Pass pass = runChain(programs, plan, *memory, control);
        if (pass.result.isCompleted && simulation.options.checks && simulation.debugTwin)
            checkDebugTwin(plan, pass, control);
        dropEchoesOfRaces(pass.result.findings);
        if (pass.result.isCompleted) {
            m_memory = std::move(memory);
            m_lastPlan = plan;
        }
        return std::move(pass.result);
    }

    TimingResult measure(const TimingOptions& /*options*/, const RunControl& /*control*/) override { throw noTimes(); }

    RaceResult race(std::span<const LaunchPlan> /*rivals*/, const TimingOptions& /*options*/,
                    const RunControl& /*control*/) override {
        throw noTimes();
    }

    Ceilings measureCeilings(const RunControl& /*control*/) override { throw noTimes(); }

    void readInto(std::size_t buffer, Moment moment, std::uint64_t offset, std::span<std::uint8_t> target) override {
        if (!m_memory)
            throw badInput("There is no completed launch to read from.");
        m_memory->read(buffer, moment, offset, target);
    }

private:
    DecodeOptions decodeOptions(const SimulationPlan& plan, bool isDebug) const {
        DecodeOptions options{plan.userFiles, m_level, plan.options.checks};
        if (isDebug && plan.returnLines)
            options.returnLines = *plan.returnLines;
        return options;
    }

    /// The twin runs on a few blocks, and on all only where those leave a finding unconfirmed.
    void checkDebugTwin(const LaunchPlan& plan, Pass& pass, const RunControl& control) {
        LaunchPlan twin = planOfTwin(plan);
        SimulationResult& simulation = *pass.result.simulation;
        const ChainPrograms programs(m_twinModule.of(twin.module.ptx), twin, decodeOptions(plan.simulation, true));
        // Long enough for unoptimised code, but not for a wait on a block that is left out.
        twin.simulation.timeoutSeconds =
            std::min(plan.simulation.timeoutSeconds, 2 + simulation.milliseconds / 1000 * 20);
        const bool isChain = plan.launchCount() > 1;
        const auto runOn = [&](std::uint64_t blocks) {
            // A later launch would find only part of what an earlier one should have written.
            twin.simulation.options.sampleBlocks = isChain ? plan.simulation.options.sampleBlocks : blocks;
            GlobalMemory memory(programs.variables(), twin.buffers, control.stop);
            RunResult result = runChain(programs, twin, memory, {control.stop, control.onKernel}).result;
            simulation.milliseconds += result.simulation->milliseconds;
            return result;
        };
        const std::uint64_t all = simulation.blocksRun;
        const std::uint64_t affordable = std::max<std::uint64_t>(2, stepsForDebugTwin / (1 + pass.stepsRun / all));
        RunResult result = runOn(plan.syncsGrid() ? all : std::min(all, affordable));
        if (!isChain && result.simulation->blocksRun < all && !confirmsAll(result.findings, pass.result.findings))
            result = runOn(all);
        if (result.simulation->blocksRun == all)
            dropUnconfirmed(pass.result.findings, result.findings);
        addFindingsOfTwin(pass.result.findings, std::move(result.findings));
    }

    VectorLevel m_level;
    ParsedModule m_module;
    ParsedModule m_twinModule;
    std::unique_ptr<GlobalMemory> m_memory; ///< Of the last completed launch.
    LaunchPlan m_lastPlan;
};

} // namespace

std::unique_ptr<Device> openSimulator(VectorLevel level) {
    return std::make_unique<Simulator>(level);
}

} // namespace kp

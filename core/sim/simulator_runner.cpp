#include "core/sim/simulator_runner.h"

#include "core/base/error.h"
#include "core/sim/checks/reconciling.h"
#include "core/sim/simulated_plan.h"

namespace kp {
namespace {

/// The last module that was parsed, since the next run is often of the same.
class ParsedModule {
public:
    std::shared_ptr<const ptx::Module> of(const std::string& text) {
        if (!m_module || text != m_text) {
            m_module.reset();
            m_text = text;
            m_module = std::make_shared<ptx::Module>(ptx::parseAndLink(text));
        }
        return m_module;
    }

private:
    std::string m_text;
    std::shared_ptr<const ptx::Module> m_module;
};

Error noTimes() {
    return badInput("The simulator gives no times: its speed says nothing about a GPU's.");
}

class SimulatorRunner : public PlanRunner {
public:
    explicit SimulatorRunner(sim::VectorLevel level) : m_level(level) {}

    RunResult launch(const LaunchPlan& plan, const RunControl& control) override {
        std::unique_ptr<sim::SimulatedPlan> loaded = std::move(m_completed);
        if (loaded && !plan.canContinue(loaded->plan()))
            loaded.reset();
        if (plan.module.ptx.empty())
            throw badInput("The simulator runs PTX, and this build has none.");
        if (loaded)
            loaded->continueWith(plan, control.stop);
        else
            loaded = std::make_unique<sim::SimulatedPlan>(m_module.of(plan.module.ptx), plan, m_level, control.stop);
        RunResult result = loaded->run(control);
        if (result.isCompleted && plan.simulation.options.checks && plan.simulation.debugTwin)
            checkDebugTwin(plan, result, control);
        sim::dropEchoesOfRaces(result.findings);
        if (result.isCompleted)
            m_completed = std::move(loaded);
        return result;
    }

    TimingResult measure(const TimingOptions& /*options*/, const RunControl& /*control*/) override { throw noTimes(); }

    RaceResult race(std::span<const LaunchPlan> /*others*/, const TimingOptions& /*options*/,
                    const RunControl& /*control*/) override {
        throw noTimes();
    }

    Ceilings measureCeilings(const RunControl& /*control*/) override { throw noTimes(); }
    CounterReadings readCounters(const CounterRequest& /*request*/, const RunControl& /*control*/) override {
        throw noTimes();
    }

    void readInto(std::size_t buffer, Moment moment, std::uint64_t offset, std::span<std::uint8_t> target) override {
        if (!m_completed)
            throw badInput("There is no completed launch to read from.");
        m_completed->read(buffer, moment, offset, target);
    }

private:
    void checkDebugTwin(const LaunchPlan& plan, RunResult& optimised, const RunControl& control) {
        LaunchPlan twin = planOfTwin(plan);
        // A later launch would find only part of what an earlier one should have written.
        const bool needsAllBlocks = plan.launchCount() > 1 || plan.syncsGrid();
        sim::reconcileWithTwin(optimised, needsAllBlocks, [&](SimulationOptions options, double seconds) {
            options.threads = plan.simulation.options.threads;
            if (plan.launchCount() > 1)
                options.sampleBlocks = plan.simulation.options.sampleBlocks;
            twin.simulation.options = options;
            twin.simulation.timeoutSeconds = std::min(plan.simulation.timeoutSeconds, seconds);
            return sim::SimulatedPlan(m_twinModule.of(twin.module.ptx), twin, m_level, control.stop)
                .run({control.stop, control.onKernel});
        });
    }

    sim::VectorLevel m_level;
    ParsedModule m_module;
    ParsedModule m_twinModule;
    std::unique_ptr<sim::SimulatedPlan> m_completed;
};

} // namespace

LaunchPlan planOfTwin(LaunchPlan plan) {
    const DebugTwin twin = std::exchange(plan.simulation.debugTwin, std::nullopt).value();
    const auto translate = [&](std::string& symbol) {
        if (const auto known = twin.symbols.find(symbol); known != twin.symbols.end())
            symbol = known->second;
    };
    // The real build has fitted, and what unoptimised code would use besides is no reason to refuse it.
    std::map<std::string, KernelResources> resources;
    for (KernelCall& call : plan.calls) {
        translate(call.launch.symbol);
        resources[call.launch.symbol] = {};
    }
    for (BufferSpec& buffer : plan.buffers)
        translate(buffer.symbol);
    plan.module.ptx = twin.ptx;
    plan.simulation.isDebug = plan.simulation.isTwin = true;
    plan.simulation.resources = std::move(resources);
    return plan;
}

std::unique_ptr<PlanRunner> makeSimulatorRunner(sim::VectorLevel level) {
    return std::make_unique<SimulatorRunner>(level);
}

} // namespace kp

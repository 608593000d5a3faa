#pragma once

#include "core/device/device.h"
#include "core/device/plan_runner.h"
#include "tests/conformance/module_store.h"

namespace kp::test {

/// What one put() of probe.cuh stored.
struct Slot {
    std::uint32_t width = 0; ///< Of one value, in bytes.
    bool isFloat = false;
    Bytes values; ///< One for each thread.
    std::uint32_t line = 0;

    std::uint64_t at(std::size_t thread) const;
};

/// All that a kernel built on probe.cuh shows.
struct Outcome {
    std::string problem; ///< Its findings, or why it was not launched. Empty for a clean run.
    std::vector<Slot> results;
    std::string printed;

    std::string digest() const;
};

using Launcher = std::function<RunResult(const LaunchPlan&)>;
using BufferReader = std::function<Bytes(std::size_t buffer, std::uint64_t words)>;

/// Does not throw for a launch that fails: the outcome tells of it.
Outcome runProbe(const Build& build, const KernelCase& kernel, const Launcher& launch, const BufferReader& read);

RunResult simulate(PlanRunner& simulator, const Build& build, LaunchPlan plan, const SimulationOptions& options);
Outcome simulateProbe(PlanRunner& simulator, const Build& build, const KernelCase& kernel, bool checks);

std::string describeFindings(const RunResult& result);

/// A few lines for each slot that differs by more than its tolerance; empty where they agree.
std::string describeDifferences(const KernelFile& file, const KernelCase& kernel, const Outcome& simulated,
                                const Outcome& recorded);

} // namespace kp::test

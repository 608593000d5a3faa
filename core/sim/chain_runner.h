#pragma once

#include "core/device/device.h"
#include "core/sim/decode/program_builder.h"
#include "core/sim/exec/memory.h"

namespace kp::sim {

/// A plan's kernels, decoded so that they agree on where the module's variables lie.
class ChainPrograms {
public:
    /// Throws Error, naming the limit, for a launch that the simulator cannot take.
    ChainPrograms(const ptx::Module& module, const LaunchPlan& plan, DecodeOptions options);

    const Program& of(const KernelCall& call) const { return m_programs.at(call.symbol); }
    std::span<const ModuleVariable> variables() const { return m_programs.begin()->second.variables; }

private:
    std::map<std::string, Program> m_programs;
};

/// One run of one build.
struct Pass {
    RunResult result;
    std::uint64_t stepsRun = 0;
};

/// Runs the plan's launches in turn, up to the first that does not complete. They share its time-out.
Pass runChain(const ChainPrograms& programs, const LaunchPlan& plan, GlobalMemory& memory, const RunControl& control);

} // namespace kp::sim

#pragma once

#include "core/program/confine/call_judge.h"
#include "core/program/confine/output_relay.h"
#include "core/program/program_process.h"

namespace kp {

/// Kernelpad's side of one confined program, whose process and time are a ProgramProcess's business.
/// One thread at a time may use it.
class ConfinementSupervisor {
public:
    /// Throws Error where this machine has no sandbox.
    ConfinementSupervisor(const ProgramRequest& request, const ProgramStart& start, const ChildStreams& streams);

    /// Those to start `kpad confine` with.
    const ChildStreams& streams() const { return m_output.streams(); }
    /// Moves the plan to the scratch folder, takes secrets out of its environment, and adds the restrictions.
    void confine(StartPlan& plan) const;
    void begin(StartedProcess process);

    /// Answers the program's calls for a few milliseconds. Gives the limit that it has passed, if it has.
    std::optional<Finding> watch();
    /// Once the program has ended. Gives a limit that it passed in its last moments.
    std::optional<Finding> finish(const std::stop_token& stop);

    const std::vector<std::string>& refusals() const { return m_judge->refusals(); }

private:
    std::optional<Finding> checkCounts() const;
    std::optional<Finding> checkScratch(std::uint64_t namelessBytes) const;

    ConfinementLimits m_limits;
    ScratchOverlay m_scratch;
    Restrictions m_restrictions;
    OutputRelay m_output;
    std::optional<CallJudge> m_judge;
    std::chrono::steady_clock::time_point m_nextScratchCheck;
};

} // namespace kp

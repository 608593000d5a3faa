#pragma once

#include "core/program/recording.h"
#include "core/run/run.h"

namespace kp {

/// The first finding after which a launch's results mean nothing, or null.
const Finding* firstFaultOf(const RunResult& result);

/// Whether a finding shows that the launch's results depend on timing, or on memory that nothing has set.
bool showsChance(const RunResult& result);

/// Runs a recorded project before it is saved, to see that it does what its launch did in the program.
class Replay {
public:
    /// The project must name its kernel, and all must outlive the replay. Throws Error where the project does not
    /// build, or cannot be planned.
    Replay(Workers workers, const Project& project, const LaunchMoment& moment, const RunResult& original,
           const std::stop_token& stop);

    /// On the program's own device, or on the simulator where that is remote.
    Run run();
    const std::string& ptx() const { return m_request.build->ptx; }
    /// Runs other code on the same data, and profiles it where the device can. Nothing where the device refuses it.
    std::optional<Run> runInstead(std::string ptx);
    /// Of as much of the launch as the simulator checks in a few seconds.
    RunResult check();

private:
    Run runPatiently(RunRequest request);

    Workers m_workers;
    const RunResult& m_original;
    const std::stop_token& m_stop;
    RunRequest m_request;
};

} // namespace kp

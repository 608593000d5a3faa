#pragma once

#include "core/device/run_result.h"
#include <functional>

/// Making one report out of the findings of an optimised build and of its -G twin. The optimiser deletes some faulty
/// reads, but it also hoists loads out of their conditions and merges the accesses of different lines.
namespace kp::sim {

/// Runs the twin on that many blocks, from the memory that the optimised build started with, for at most that long.
using TwinRun = std::function<RunResult(std::uint64_t blocks, double seconds)>;

/// For a completed run. The twin runs on a few blocks, and on all only where those leave a finding unconfirmed.
void reconcileWithTwin(RunResult& optimised, bool needsAllBlocks, const TwinRun& runTwin);

/// A read that comes too early finds nothing written yet, and the race is the better account of that.
void dropEchoesOfRaces(std::vector<Finding>& findings);

} // namespace kp::sim

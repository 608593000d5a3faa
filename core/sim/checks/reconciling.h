#pragma once

#include "core/device/run_result.h"
#include <functional>

/// Making one report out of the findings of an optimised build and of its -G twin. The optimiser deletes some faulty
/// reads, but it also hoists loads out of their conditions and merges the accesses of different lines.
namespace kp::sim {

/// Runs the twin with these options, from the memory that the optimised build started with, for at most that long.
using TwinRun = std::function<RunResult(const SimulationOptions& options, double seconds)>;

/// For a completed run. The twin runs on a few blocks, and on all only where those leave a finding unconfirmed. It goes
/// on to findLinesWithTwin() where it has to.
void reconcileWithTwin(RunResult& optimised, bool needsAllBlocks, const TwinRun& runTwin, LineCoverage known = {});

/// Gives a completed run its lines, from the twin alone: the optimiser runs code ahead of its condition, and merges
/// that of different lines. `known` is from other runs of this twin. Where that leaves any line open, the twin runs on
/// all blocks, without the checks.
void findLinesWithTwin(RunResult& optimised, const TwinRun& runTwin, LineCoverage known);

/// A read that comes too early finds nothing written yet, and the race is the better account of that.
void dropEchoesOfRaces(std::vector<Finding>& findings);

} // namespace kp::sim

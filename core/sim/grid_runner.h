#pragma once

#include "core/device/device.h"
#include "core/sim/exec/cluster.h"

namespace kp::sim {

struct GridOptions {
    unsigned threads = 1;
    double timeoutSeconds = 10;
    /// Adds the observers to the blocks of a new Cluster. Any thread may call it.
    std::function<void(Cluster&)> equip;
    double secondsSpent = 0; ///< Of the time-out, by earlier launches of the same run.
    bool progressRenewsTimeout = false;
    std::uint64_t expectedSteps = UINT64_MAX; ///< A guess, by which a brief launch is spared the starting of threads.
};

struct GridOutcome {
    FindingLog findings;
    std::uint64_t blocksEnded = 0;
    std::uint64_t stepsRun = 0;
};

/// How many blocks may have started and not ended: what the GPU holds, unless memory allows fewer.
std::uint64_t mostBlocksInFlight(const Launch& launch);

/// Runs the launch's blocks, one cluster at a time on each thread, and more only where those wait for another block.
/// On one thread, every run of a launch takes the same steps in the same order. Throws Error for a stop.
GridOutcome runGrid(Launch& launch, const GridOptions& options, const RunControl& control);

} // namespace kp::sim

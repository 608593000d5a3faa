#pragma once

#include "core/sim/exec/observer.h"

#include <memory>

/// Observers that report to the block which they watch. That for races has a header of its own.
namespace kp::sim {

class Cluster;

/// Words the accesses that the executor refused.
std::unique_ptr<Observer> makeBoundsCheck(const Block& block);

/// One element of one lane's load from shared or local memory that nothing has written.
struct UnwrittenRead {
    unsigned lane = 0;
    unsigned element = 0;
};
/// Those of the access in hand, on their way from the first of these two checks to the second.
using UnwrittenReads = std::vector<UnwrittenRead>;

/// Reads of shared and local memory that nothing has written. Where `handedOn` is given, plain loads go there instead
/// of being reported, so that they count only if their values matter.
std::unique_ptr<Observer> makeInitialisationCheck(const Block& block, std::shared_ptr<UnwrittenReads> handedOn);

/// Keeps the WrittenBytes of global memory, and makes suspects of blocks that read others.
std::unique_ptr<Observer> makeWriteMarker(const Block& block);
/// Barriers that only part of a block takes, and wrong masks.
std::unique_ptr<Observer> makeSyncCheck(const Block& block);

/// Shared memory that bulk copies, wgmma or other blocks use without the waits and fences that they need.
void addAsyncCheck(Cluster& cluster);

/// Registers of a wgmma that are used before the wait for it, or reach it without a wgmma.fence. It is for an optimised
/// build that is not streamlined: a -G build keeps accumulators in memory.
std::unique_ptr<Observer> makeAccumulatorCheck(const Block& block);

// The next two follow values through registers, which is slow, and need a program with its SourceInfo.

/// Values that are undefined and matter: variables that were never set, memory that was never written, and
/// shuffles from absent lanes. It must come before the write marker.
std::unique_ptr<Observer> makeUndefinedValueCheck(const Block& block, const SimulationPlan& plan,
                                                  std::shared_ptr<UnwrittenReads> reads);
/// Accesses that stay in their memory but leave their row, member or local array, and `extern __shared__` arrays that
/// overwrite each other.
std::unique_ptr<Observer> makeObjectCheck(const Block& block, const SimulationPlan& plan);

/// Lines on which a literal turns arithmetic on floats into arithmetic on doubles.
std::vector<Finding> findDoubleArithmetic(const Program& program);

} // namespace kp::sim

#pragma once

#include "core/sim/exec/cluster.h"

/// Findings about a block that does not end.
namespace kp::sim {

/// For one whose threads all wait, or spin on values that nothing is left to change.
void reportDeadlock(const Cluster& cluster, bool areBlocksHeldBack = false);

/// `first` is the earliest block that has not ended; it is null where the time ran out between two.
void reportTimeOut(const Launch& launch, const Block* first, double seconds, std::uint64_t blocksEnded,
                   FindingLog& log);

} // namespace kp::sim

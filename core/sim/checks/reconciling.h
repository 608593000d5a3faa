#pragma once

#include "core/device/run_result.h"

/// Making one report out of the findings of an optimised build and of its -G twin. The optimiser deletes some faulty
/// reads, but it also hoists loads out of their conditions and merges the accesses of different lines.
namespace kp::sim {

/// Whether the twin has each finding too.
bool confirmsAll(std::span<const Finding> ofTwin, std::span<const Finding> findings);

/// For a twin that ran the same blocks to their end. A bad address is real whoever made it, so such a finding goes
/// only where the twin has one of its kind on a truer line.
void dropUnconfirmed(std::vector<Finding>& findings, std::span<const Finding> ofTwin);

void addFindingsOfTwin(std::vector<Finding>& findings, std::vector<Finding> ofTwin);

/// A read that comes too early finds nothing written yet, and the race is the better account of that.
void dropEchoesOfRaces(std::vector<Finding>& findings);

} // namespace kp::sim

#pragma once

#include "core/sim/decode/register_uses.h"

namespace kp::sim {

/// Makes a program cheaper to run. Its steps keep their places, and observers still hear of each.
///
/// - A step whose result varies only by thread, or only by block, or not at all, is hoisted to a Prologue.
/// - Steps that follow each other for certain form a StraightRun, whose values share a few scratch registers.
/// - Only the registers that may be read before they are set are cleared for each block.
///
/// `registers` is as RegisterUses takes it.
void streamline(Program& program, std::vector<RegisterUse> registers);

} // namespace kp::sim

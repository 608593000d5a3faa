#pragma once

#include "core/predict/sass/gates.h"
#include "core/predict/sass/memory_instructions.h"

namespace kp::sass {

/// Whether the test of an mbarrier's phase holds for the warp's first lane. Then the wait is noted in the trace.
bool passesPhaseTest(const Operands& operands, const WarpState& warp, Gates& gates, WarpTrace& trace);

/// Carries out any other instruction on an mbarrier.
void executeOnBarrier(const Instruction& instruction, const Operands& operands, WarpState& warp, Gates& gates,
                      WarpTrace& trace);

/// Carries out a bulk or tensor copy, and adds its Request. Throws Error for a tensor map that is not valid.
void executeBulkCopy(const Instruction& instruction, const Operands& operands, const WarpState& warp,
                     const WarpMemories& memories, Gates& gates, WarpTrace& trace);

} // namespace kp::sass

#pragma once

#include "core/binary/ptx_debug_info.h"
#include "core/sim/exec/source_info.h"

namespace kp::sim {

class FunctionBuilder;
struct Placed;

/// Fills in the program's SourceInfo for a function that has been decoded. Its instructions are the statements from
/// `firstStatement` on.
void describeFunction(FunctionBuilder& builder, const ptx::Function& text, DebugFunction described,
                      std::uint32_t firstStatement);

/// For a variable in shared, global or constant memory. Gives its number.
std::uint32_t addPlacedVariable(SourceInfo& source, DebugVariable variable, const Placed& placed);

} // namespace kp::sim

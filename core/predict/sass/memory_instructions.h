#pragma once

#include "core/predict/sass/issue_trace.h"
#include "core/predict/sass/warp_state.h"

namespace kp::sass {

/// The memories that one warp reaches.
struct WarpMemories {
    DeviceImage& global;
    Bytes& shared;
    Bytes& local; ///< One lane's after the other's.
    std::uint32_t firstLocalLine = 0;
    /// False where no address and no branch depends on the data, which is then neither made nor moved.
    bool movesData = true;
};

/// Carries out a load, a store, an atomic or a copy, and adds its Request to the trace. False where its first or its
/// last lane is plainly outside the memory, which is no full check.
bool executeAccess(const Instruction& instruction, const Operands& operands, WarpState& warp,
                   const WarpMemories& memories, WarpTrace& trace);

} // namespace kp::sass

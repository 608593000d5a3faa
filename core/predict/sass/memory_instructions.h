#pragma once

#include "core/predict/sass/issue_trace.h"
#include "core/predict/sass/warp_state.h"

namespace kp::sass {

/// Above it, a shared address has the rank of a block of the cluster.
inline constexpr std::uint32_t sharedOffsetMask = 0xffffff;

/// The memories that one warp reaches.
struct WarpMemories {
    DeviceImage& global;
    Bytes& shared;
    Bytes& local; ///< One lane's after the other's.
    std::uint32_t firstLocalLine = 0;
    /// False where no address and no branch depends on the data, which is then neither made nor moved.
    bool movesData = true;
    std::uint32_t rank = 0; ///< Of the block in its cluster.
};

enum class Reach : std::uint8_t { Inside, Outside, OtherBlock };

/// Carries out a load, a store, an atomic or a copy, and adds its Request to the trace. Only its first and its last
/// lane tell where it reaches, which is no full check.
Reach executeAccess(const Instruction& instruction, const Operands& operands, WarpState& warp,
                    const WarpMemories& memories, WarpTrace& trace);

} // namespace kp::sass

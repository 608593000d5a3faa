#pragma once

#include "core/sim/exec/registers.h"

namespace kp::sim {

class Block;
class Flow;
struct RecentWindow;

/// What a handler works on.
struct Warp {
    Registers registers;
    LaneMask active = 0; ///< The lanes that execute the present step: those that reached it and pass its guard.
    LaneMask carry = 0;  ///< The flag of add.cc and its kin.
    unsigned index = 0;  ///< In its block.
    Block* block = nullptr;
    Flow* flow = nullptr;
    RecentWindow* windows = nullptr; ///< The block's.

    /// In the block, counted with x fastest.
    unsigned threadOf(unsigned lane) const { return index * warpLanes + lane; }
};

} // namespace kp::sim

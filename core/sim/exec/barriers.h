#pragma once

#include "core/sim/exec/observer.h"

namespace kp::sim {

/// A block's sixteen barriers. A warp counts, as 32 threads, once each of its lanes has arrived or exited.
class Barriers {
public:
    static constexpr unsigned count = 16;

    explicit Barriers(Block& block) : m_block(block) {}

    void start(unsigned warps);
    /// For the warp's active lanes. A reduction's result goes to the step's first operand.
    void arrive(Warp& warp, const Instruction& step, BarrierRequest request);
    void noteExit(const Warp& warp);

private:
    /// Bit i stands for warp i.
    using WarpMask = std::uint32_t;

    struct Barrier {
        std::array<LaneMask, 32> arrived{};
        WarpMask complete = 0;
        bool reduces = false; ///< Some arrival has asked for the votes.
        std::vector<Arrival> arrivals;
    };

    void update(Barrier& barrier, const Warp& warp);
    void release(Barrier& barrier);

    Block& m_block;
    std::array<Barrier, count> m_barriers;
    WarpMask m_liveWarps = 0;
    unsigned m_usedCount = 0; ///< No thread has come to a barrier from this number on.
    std::vector<Arrival> m_leaving;
};

} // namespace kp::sim

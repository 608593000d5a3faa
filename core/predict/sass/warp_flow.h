#pragma once

#include "core/predict/sass/warp_state.h"

namespace kp::sass {

/// Where a warp's lanes are. Lanes that part at a branch run one group after the other, and meet again where the
/// compiler has put a convergence barrier.
class WarpFlow {
public:
    enum class Wait : std::uint8_t { Nothing, Lanes, Block };

    explicit WarpFlow(LaneMask lanes) : m_live(lanes), m_groups{{0, lanes}} {}

    /// Picks a group that can go on. False where all have exited, or wait for the block.
    bool resume();
    /// For a group that resume() has picked.
    std::uint32_t position() const { return m_groups.back().position; }
    LaneMask lanes() const { return m_groups.back().lanes; }
    LaneMask live() const { return m_live; }

    void advance() { ++m_groups.back().position; }
    /// The other lanes advance.
    void jump(LaneMask lanes, std::uint32_t target);
    void jumpEach(LaneMask lanes, const Words& targets);
    void exit(LaneMask lanes);
    /// Lets another group go first, so that one which spins does not starve it.
    void yield();
    /// The same, but it tries its instruction again.
    void standBack();
    std::size_t groupCount() const { return m_groups.size(); }
    bool isAtBlockBarrier() const;

    /// Advances, and waits there until all live lanes of `lanes` wait too.
    void meet(LaneMask lanes);
    void waitForBlock();
    void leaveBlockBarrier();

    /// The lanes that meet at each convergence barrier.
    std::array<LaneMask, 16> barriers{};

private:
    struct Group {
        std::uint32_t position = 0;
        LaneMask lanes = 0;
        Wait wait = Wait::Nothing;
        LaneMask awaited = 0;
    };

    void release(Wait wait, LaneMask lanes);

    LaneMask m_live;
    std::vector<Group> m_groups; ///< The last is the one that runs.
};

} // namespace kp::sass

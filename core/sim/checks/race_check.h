#pragma once

#include "core/sim/checks/happens_before.h"

#include <deque>
#include <memory>

namespace kp::sim {

/// Finds two accesses to one place, of which one writes, one is plain, and neither is ordered before the other.
/// It holds what the blocks of one run share, and must outlive their observers.
class RaceCheck {
public:
    explicit RaceCheck(const GlobalMemory& memory);

    std::unique_ptr<Observer> makeObserver(const Block& block);

private:
    class BlockObserver;

    /// Adds a shadow for each region that has none. Only a kernel that runs on one thread makes new ones.
    void cover(const GlobalMemory& memory);

    ShadowBudget m_budget;
    std::deque<ShadowMemory> m_regions;
    GridSignals m_signals;
};

} // namespace kp::sim

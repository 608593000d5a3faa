#pragma once

#include "core/sim/checks/happens_before.h"
#include "core/sim/exec/observer.h"

#include <memory>

namespace kp::sim {

/// Finds two accesses to one place, of which one writes, one is plain, and neither is ordered before the other.
/// It holds what the blocks of one run share, and must outlive their observers.
class RaceCheck {
public:
    /// The kernel's parameters must be in `memory`.
    RaceCheck(const Program& program, const GlobalMemory& memory);

    std::unique_ptr<Observer> makeObserver(const Block& block);

private:
    class BlockObserver;

    /// Reads of any other global memory cannot race, and are not recorded.
    bool mayBeWritten(const Region& region) const;

    std::optional<std::vector<std::uint32_t>> m_writtenRegions; ///< Where they are known.
    bool m_writesHostMemory = false;
    ShadowBudget m_budget;
    GlobalShadow m_shadow;
    GridSignals m_signals;
};

} // namespace kp::sim

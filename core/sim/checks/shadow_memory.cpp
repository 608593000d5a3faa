#include "core/sim/checks/shadow_memory.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/this_process.h"
#include "core/base/units.h"

namespace kp::sim {

void ShadowBudget::spend(std::uint64_t bytes) {
    static const std::uint64_t limit = std::min(limits::simulatorWorkingBytes, usableMemoryBytes() / 2);
    if ((m_spent += bytes) > limit) {
        throw badInput("To look for races the simulator keeps ten bytes for each byte that the kernel touches, and "
                       "that is over its limit of {}. Check a smaller problem, or a sample of the blocks.",
                       formatBytes(limit));
    }
}

void ShadowPage::makeCells(unsigned accessBytes, ShadowBudget& budget) {
    const unsigned shift = std::min(2, std::countr_zero(accessBytes));
    budget.spend(((bytes >> shift) - cells.size()) * sizeof(Cell));
    std::vector<Cell> finer(bytes >> shift);
    for (std::size_t index = 0; index < finer.size() && !cells.empty(); ++index) {
        const std::size_t offset = index << shift;
        finer[index] = cells[offset >> cellShift];
        finer[index].value = static_cast<std::uint32_t>((finer[index].value >> (8 * (offset % (1U << cellShift)))) &
                                                        ((1ULL << (8U << shift)) - 1));
    }
    cells = std::move(finer);
    cellShift = shift;
}

} // namespace kp::sim

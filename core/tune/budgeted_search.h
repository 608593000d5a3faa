#pragma once

#include "core/tune/search_space.h"
#include <random>

namespace kp {

/// Picks which candidates to try: a random third of the budget, and then mostly neighbours of the fastest so far.
/// The same seed and times give the same picks.
class BudgetedSearch {
public:
    /// `candidates` must outlive it. A budget of 0 takes them all, in order.
    BudgetedSearch(std::span<const SweepPoint> candidates, std::size_t budget, std::uint64_t seed);

    /// Places among the candidates; none once the budget is spent. `fastest` are those tried, the best first.
    std::vector<std::size_t> nextBatch(std::span<const SweepPoint> fastest);

private:
    std::vector<std::size_t> take(std::size_t count);

    std::span<const SweepPoint> m_candidates;
    std::vector<std::size_t> m_untried;
    std::size_t m_left;
    std::mt19937_64 m_random;
};

} // namespace kp

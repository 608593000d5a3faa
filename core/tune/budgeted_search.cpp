#include "core/tune/budgeted_search.h"

#include <algorithm>
#include <numeric>

namespace kp {

namespace {

constexpr std::size_t batchSize = 8;
constexpr std::size_t leaders = 3;

/// Each changed value counts as one step, and a little more the further along its list it has moved.
double distance(const SweepPoint& left, const SweepPoint& right) {
    double steps = 0;
    for (std::size_t index = 0; index < left.size(); ++index) {
        const double apart = std::abs(static_cast<double>(left[index]) - right[index]);
        steps += apart > 0 ? 2 - 1 / apart : 0;
    }
    return steps;
}

double remoteness(const SweepPoint& choice, std::span<const SweepPoint> fastest) {
    constexpr double stepsPerRank = 0.6;
    double least = distance(choice, fastest.front());
    for (std::size_t rank = 1; rank < std::min(fastest.size(), leaders); ++rank)
        least = std::min(least, distance(choice, fastest[rank]) + stepsPerRank * static_cast<double>(rank));
    return least;
}

} // namespace

BudgetedSearch::BudgetedSearch(std::span<const SweepPoint> candidates, std::size_t budget, std::uint64_t seed)
    : m_candidates(candidates), m_untried(candidates.size()),
      m_left(budget == 0 ? candidates.size() : std::min(budget, candidates.size())), m_random(seed) {
    std::iota(m_untried.begin(), m_untried.end(), 0);
}

std::vector<std::size_t> BudgetedSearch::nextBatch(std::span<const SweepPoint> fastest) {
    if (m_left == m_untried.size())
        return take(m_left);
    std::shuffle(m_untried.begin(), m_untried.end(), m_random);
    if (fastest.empty())
        return take(std::max(m_left / 3, leaders));
    std::vector<double> ranks(m_candidates.size());
    for (const std::size_t candidate : m_untried)
        ranks[candidate] = remoteness(m_candidates[candidate], fastest);
    const std::size_t count = std::min(batchSize, m_left / 2 + 1);
    if (count == batchSize) // One stays random, as a way out of a local best.
        ranks[m_untried.front()] = 0;
    std::ranges::stable_sort(m_untried, {}, [&](std::size_t candidate) { return ranks[candidate]; });
    return take(count);
}

std::vector<std::size_t> BudgetedSearch::take(std::size_t count) {
    const auto end = m_untried.begin() + static_cast<std::ptrdiff_t>(std::min(count, m_left));
    std::vector<std::size_t> batch(m_untried.begin(), end);
    m_untried.erase(m_untried.begin(), end);
    m_left -= batch.size();
    return batch;
}

} // namespace kp

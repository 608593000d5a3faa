#pragma once

#include "core/device/warp_access.h"
#include "core/sim/exec/instruction.h"

#include <atomic>
#include <mutex>

namespace kp::sim {

/// One thread's access to a word or a byte.
struct Touch {
    std::uint32_t block = 0;
    std::uint32_t clock = 0; ///< The block's, which starts at 1. 0 where there has been no access.
    std::uint32_t thread : 10 = 0;
    std::uint32_t kindBits : 2 = 0;
    std::uint32_t isStrong : 1 = 0;
    Site site : 19 = 0;

    AccessKind kind() const { return static_cast<AccessKind>(kindBits); }
    bool writes() const { return kind() != AccessKind::Load; }
};

/// What the race check remembers of a word or a byte.
struct Cell {
    Touch write;             ///< The last plain one.
    std::uint32_t value = 0; ///< That it wrote.
    /// Reads and strong writes since, of which there may be many without a race. Two that nothing orders are enough
    /// to show that a write by any one thread races with one of them.
    std::array<Touch, 2> others;
};

/// Counts what all shadows of a run take. Throws Error past the limit.
class ShadowBudget {
public:
    ShadowBudget();
    void spend(std::uint64_t bytes);

private:
    std::uint64_t m_limit;
    std::atomic<std::uint64_t> m_spent = 0;
};

/// The cells of one region, made a page at a time. A page has a cell for each word until an access is narrower.
class ShadowMemory {
public:
    static constexpr unsigned pageShift = 10;
    static constexpr std::uint64_t pageBytes = 1U << pageShift;

    struct Page {
        std::vector<Cell> cells;
        unsigned cellShift = 2; ///< log2 of the bytes that a cell stands for.
    };

    ShadowMemory(std::uint64_t bytes, ShadowBudget& budget);

    /// Where several threads share the shadow, they hold this while they use the page.
    std::mutex& mutexFor(std::uint64_t page) { return m_mutexes[page % m_mutexes.size()].mutex; }

    Page& page(std::uint64_t index, unsigned accessBytes) {
        Page& page = m_pages[index];
        if (page.cells.empty() || (1U << page.cellShift) > accessBytes)
            prepare(page, accessBytes);
        return page;
    }

private:
    struct alignas(64) Stripe {
        std::mutex mutex;
    };

    [[gnu::noinline]] void prepare(Page& page, unsigned accessBytes);

    ShadowBudget& m_budget;
    std::vector<Page> m_pages;
    std::vector<Stripe> m_mutexes;
};

} // namespace kp::sim

#pragma once

#include "core/device/warp_access.h"
#include "core/sim/exec/instruction.h"

#include <atomic>
#include <mutex>
#include <unordered_map>

namespace kp::sim {

enum class Scope { Block, Device };

/// What an access can meet without a race.
enum class Strength {
    Plain,
    /// A volatile store, or a volatile load that decides nothing, in a block that has no fence and has heard no signal.
    LoneVolatile,
    Volatile, ///< The same in one that has.
    Polling, ///< It may be part of a wait: any other strong load or store, and an atomic that may leave the value as it
             ///< is.
    Update,  ///< Any other atomic.
    BlockPolling, ///< These two are for the scope of one block.
    BlockUpdate,
};

/// One thread's access to a word or a byte.
struct Touch {
    std::uint32_t block = 0;
    std::uint32_t clock = 0; ///< The block's, which starts at 1. 0 where there has been no access.
    /// From the lowest: 10 for the thread, 2 for the kind, 3 for the strength, 1 for each Scope that a lock lacked a
    /// fence of, and the site. They are no bit-fields, which a compiler would put together in memory for each lane.
    std::uint32_t bits = 0;

    static std::uint32_t bitsOf(unsigned thread, AccessKind kind, Strength strength, Site site) {
        return thread | static_cast<unsigned>(kind) << 10U | static_cast<unsigned>(strength) << 12U |
               (site < 1U << 15U ? site << 17U : 0);
    }
    static std::uint32_t unfencedBit(Scope scope) { return 1U << (15 + static_cast<unsigned>(scope)); }
    unsigned thread() const { return bits % 1024; }
    AccessKind kind() const { return static_cast<AccessKind>((bits >> 10U) % 4); }
    Strength strength() const { return static_cast<Strength>((bits >> 12U) % 8); }
    bool isVolatile() const { return strength() == Strength::LoneVolatile || strength() == Strength::Volatile; }
    bool isBlockScoped() const { return strength() >= Strength::BlockPolling; }
    bool isUnfenced(Scope scope) const { return (bits & unfencedBit(scope)) != 0; }
    Site site() const { return bits >> 17U; }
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
    void spend(std::uint64_t bytes);

private:
    std::atomic<std::uint64_t> m_spent = 0;
};

/// The cells of a piece of a region, made when first needed. It has one for each word until an access is narrower.
struct ShadowPage {
    static constexpr std::uint64_t bytes = 1024;

    std::vector<Cell> cells;
    unsigned cellShift = 2; ///< log2 of the bytes that a cell stands for.

    void prepareFor(unsigned accessBytes, ShadowBudget& budget) {
        if (cells.empty() || (1U << cellShift) > accessBytes)
            makeCells(accessBytes, budget);
    }

private:
    [[gnu::noinline]] void makeCells(unsigned accessBytes, ShadowBudget& budget);
};

/// The pages of all global memory, which threads share. It takes nothing for memory that no access has reached.
class GlobalShadow {
public:
    /// Calls `use(ShadowPage&)`, and keeps other threads from that page meanwhile.
    template <typename Use>
    void withPage(std::uint32_t region, std::uint64_t page, const Use& use) {
        Stripe& stripe = m_stripes[page % m_stripes.size()];
        const std::scoped_lock lock(stripe.mutex);
        use(stripe.pages[std::uint64_t{region} << 32U | page / m_stripes.size()]);
    }

private:
    struct alignas(64) Stripe {
        std::mutex mutex;
        std::unordered_map<std::uint64_t, ShadowPage> pages;
    };

    std::array<Stripe, 64> m_stripes;
};

} // namespace kp::sim

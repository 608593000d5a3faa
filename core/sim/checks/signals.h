#pragma once

#include "core/sim/checks/shadow_memory.h"
#include "core/sim/exec/lanes.h"

#include <optional>
#include <shared_mutex>
#include <span>

/// A fence and then a write to a flag release a thread's accesses to those that read the flag. Each such write is a
/// signal, and all signals of a launch are numbered in order.
namespace kp::sim {

/// A word of memory, or a barrier, through which threads signal. Never 0.
using Flag = std::uint64_t;

/// The signals that a thread has heard, itself or through others. Its size is fixed, so that the time of a check stays
/// proportional to the grid. What does not fit counts in the kernel's favour.
class Knowledge {
public:
    struct Entry {
        Flag flag = 0;
        std::uint64_t signal = 0; ///< The latest.
    };

    bool isEmpty() const { return m_count == 0 && m_floor == 0; }
    std::span<const Entry> entries() const { return {m_entries.data(), m_count}; }
    /// Every signal up to this one counts as heard, whatever its flag.
    std::uint64_t floor() const { return m_floor; }
    bool hasHeard(Flag flag) const;

    void add(Entry entry);
    void raiseFloor(std::uint64_t signal) { m_floor = std::max(m_floor, signal); }
    void join(const Knowledge& other);

private:
    std::array<Entry, 6> m_entries;
    std::size_t m_count = 0;
    std::uint64_t m_floor = 0;
};

/// What a thread learns by reading each flag.
class FlagTable {
public:
    void signal(Flag flag, std::uint64_t signal, const Knowledge& passedOn);
    void listen(Flag flag, Knowledge& listener) const;

private:
    std::unordered_map<Flag, Knowledge> m_flags;
    std::uint64_t m_lastUnlisted = 0; ///< The latest signal for whose flag there was no room.
};

/// Which of one block's accesses it had released at each point of the run, and through which flags.
class ReleaseLog {
public:
    /// Accesses before these clocks are released from `signal` on.
    void add(unsigned warp, const Lanes<std::uint32_t>& clocks, std::uint64_t signal);
    void addForWholeBlock(std::uint32_t clock, std::uint64_t signal);
    void noteSignal(Flag flag, std::uint64_t signal);

    /// The first signal that released it.
    std::optional<std::uint64_t> releaseOf(const Touch& touch) const;
    bool hasReached(std::uint64_t release, const Knowledge& knowledge) const;
    bool hasSignalled(Flag flag) const { return m_signals.contains(flag); }

private:
    template <typename Clocks>
    struct Release {
        Clocks clocks;
        std::uint64_t signal = 0;
    };

    std::vector<Release<std::uint32_t>> m_wholeBlock;
    std::unordered_map<unsigned, std::vector<Release<Lanes<std::uint32_t>>>> m_byWarp;
    std::unordered_map<Flag, std::vector<std::uint64_t>> m_signals; ///< The first of each flag after each release.
    std::uint64_t m_lastRelease = 0;
    bool m_hasTooManySignals = false; ///< Any flag then counts.
};

/// What blocks release to each other.
struct GridSignals {
    std::atomic<std::uint64_t> count = 0;
    std::shared_mutex mutex;
    std::unordered_map<std::uint32_t, ReleaseLog> byBlock;
    FlagTable flags;
};

} // namespace kp::sim

#pragma once

#include "core/device/profile.h"
#include "core/sim/exec/observer.h"

#include <deque>
#include <memory>
#include <mutex>

namespace kp::sim {

/// Counts instructions and memory traffic by line, over all blocks of one run. It must outlive their observers.
class Profiler {
public:
    explicit Profiler(const Program& program) : m_program(program) {}

    /// Any thread may call it.
    std::unique_ptr<Observer> makeObserver(const Block& block);
    /// Once no block runs.
    Profile profile() const;

private:
    class BlockObserver;

    struct Example {
        WarpAccess access;
        std::uint32_t region = 0;
        /// Waste, then lanes, then earliness: the highest is kept.
        std::tuple<std::uint32_t, int, std::uint64_t> rank;
    };

    struct Line {
        Counts counts;
        std::vector<Example> examples;

        /// The example to replace with one of this rank, if any.
        Example* placeFor(MemorySpace space, AccessKind kind, std::uint32_t region,
                          const decltype(Example::rank)& rank);
    };

    const Program& m_program;
    std::mutex m_mutex;
    std::deque<std::vector<Line>> m_tallies; ///< One for each observer, by site.
};

} // namespace kp::sim

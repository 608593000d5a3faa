#pragma once

#include "core/predict/sass/issue_trace.h"

#include <map>
#include <optional>

namespace kp::sass {

/// The mbarriers of one block, and its barriers with a count, as the gates of its trace.
///
/// Only one block of a cluster is followed. What it sends to the others stands for what they send to it, so every
/// address is taken as its own. Bytes that only another block supplies cannot be counted, so here a phase ends with its
/// arrivals alone, and the copies that it expects are added to its gate when they come.
class Gates {
public:
    void initialise(std::uint32_t address, std::uint32_t count);

    // Each of these notes its use for the instruction that is next in the trace.

    /// Gives the parity of the phase that it joins.
    unsigned arrive(std::uint32_t address, std::uint32_t arrivals, std::uint32_t expectedBytes, bool drops,
                    WarpTrace& trace);
    void deliver(std::uint32_t address, std::uint32_t bytes, WarpTrace& trace);
    /// False, with nothing noted, while the phase of this parity goes on.
    bool pass(std::uint32_t address, unsigned parity, WarpTrace& trace);
    /// Gives the gate, for which the warp is to wait with `waits`.
    std::uint32_t meet(unsigned barrier, std::uint32_t warps, bool waits, WarpTrace& trace);

    bool isOpen(std::uint32_t gate) const { return m_isOpen[gate]; }
    const std::vector<std::uint32_t>& signals() const { return m_signals; }

private:
    struct Barrier {
        std::uint32_t count = 0;
        std::uint32_t arrivals = 0;
        unsigned parity = 0;
        std::optional<std::uint32_t> gate;
        std::optional<std::uint32_t> formerGate;
        std::uint32_t expectingGate = 0;
        std::uint32_t missingBytes = 0; ///< Of that gate.
        std::uint32_t earlyBytes = 0;   ///< That came in this phase before they were expected.
    };

    std::uint32_t gateOf(Barrier& barrier);
    void signal(std::uint32_t gate, WarpTrace& trace);
    void count(Barrier& barrier, std::uint32_t arrivals);

    std::map<std::uint32_t, Barrier> m_inMemory;
    std::array<Barrier, 16> m_numbered;
    std::vector<std::uint32_t> m_signals;
    std::vector<bool> m_isOpen;
};

} // namespace kp::sass

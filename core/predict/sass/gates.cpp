#include "core/predict/sass/gates.h"

#include <utility>

namespace kp::sass {

void Gates::initialise(std::uint32_t address, std::uint32_t count) {
    m_inMemory[address] = {.count = count};
}

unsigned Gates::arrive(std::uint32_t address, std::uint32_t arrivals, std::uint32_t expectedBytes, bool drops,
                       WarpTrace& trace) {
    Barrier& barrier = m_inMemory[address];
    const unsigned parity = barrier.parity;
    const std::uint32_t gate = gateOf(barrier);
    signal(gate, trace);
    if (expectedBytes > 0) {
        const std::uint32_t early = std::min(barrier.earlyBytes, expectedBytes);
        barrier.earlyBytes -= early;
        barrier.missingBytes =
            (std::exchange(barrier.expectingGate, gate) == gate ? barrier.missingBytes : 0) + expectedBytes - early;
    }
    if (drops)
        barrier.count -= std::min(barrier.count, arrivals);
    count(barrier, drops ? 0 : arrivals);
    return parity;
}

void Gates::deliver(std::uint32_t address, std::uint32_t bytes, WarpTrace& trace) {
    Barrier& barrier = m_inMemory[address];
    signal(barrier.missingBytes > 0 ? barrier.expectingGate : gateOf(barrier), trace);
    barrier.earlyBytes += barrier.missingBytes > 0 ? 0 : bytes;
    barrier.missingBytes -= std::min(barrier.missingBytes, bytes);
}

bool Gates::pass(std::uint32_t address, unsigned parity, WarpTrace& trace) {
    const Barrier& barrier = m_inMemory[address];
    if (barrier.parity != parity && barrier.formerGate)
        trace.gateUses.push_back({static_cast<std::uint32_t>(trace.issues.size()), *barrier.formerGate, true});
    return barrier.parity != parity;
}

std::uint32_t Gates::meet(unsigned barrier, std::uint32_t warps, bool waits, WarpTrace& trace) {
    Barrier& own = m_numbered.at(barrier % m_numbered.size());
    own.count = warps;
    const std::uint32_t gate = gateOf(own);
    signal(gate, trace);
    if (waits)
        trace.gateUses.push_back({static_cast<std::uint32_t>(trace.issues.size()), gate, true});
    count(own, 1);
    return gate;
}

std::uint32_t Gates::gateOf(Barrier& barrier) {
    if (!barrier.gate) {
        barrier.gate = m_signals.size();
        m_signals.push_back(0);
        m_isOpen.push_back(false);
    }
    return *barrier.gate;
}

void Gates::signal(std::uint32_t gate, WarpTrace& trace) {
    const auto issue = static_cast<std::uint32_t>(trace.issues.size());
    if (!trace.gateUses.empty() && trace.gateUses.back().issue == issue && trace.gateUses.back().gate == gate)
        return; // Another lane of the same instruction.
    trace.gateUses.push_back({issue, gate});
    ++m_signals[gate];
}

void Gates::count(Barrier& barrier, std::uint32_t arrivals) {
    barrier.arrivals += arrivals;
    if (barrier.arrivals < barrier.count)
        return;
    m_isOpen[gateOf(barrier)] = true;
    barrier.formerGate = std::exchange(barrier.gate, std::nullopt);
    barrier.arrivals = barrier.earlyBytes = 0;
    barrier.parity ^= 1U;
}

} // namespace kp::sass

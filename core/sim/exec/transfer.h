#pragma once

#include "core/sim/exec/warp.h"

/// Moving bytes between a warp and memory. Every address is checked and every access announced to the observers.
/// A lane whose address is bad reads zeros and writes nothing.
namespace kp::sim {

inline constexpr unsigned widestAccess = 32;

/// Lane i's bytes start at i * (the access's width).
using LaneData = std::array<std::uint8_t, warpLanes * widestAccess>;

/// How an access or a fence takes part in the memory model, as a set of bits.
enum class Ordering : std::uint8_t {
    Weak = 0,
    Strong = 1, ///< Volatile, relaxed or atomic. Each of the others comes with it.
    Volatile = 2,
    Releases = 4, ///< As if a fence came before it.
    Acquires = 8, ///< As if a fence came after it.
    BlockScope = 16,
};

constexpr Ordering operator|(Ordering one, Ordering other) {
    return static_cast<Ordering>(static_cast<unsigned>(one) | static_cast<unsigned>(other));
}

constexpr bool includes(Ordering ordering, Ordering part) {
    return (ordering | part) == ordering;
}

struct Transfer {
    ptx::Space space = ptx::Space::Generic;
    LaneMask lanes = 0;
    unsigned bytes = 4; ///< For each lane: a power of two, to which the addresses must be aligned.
    Ordering ordering = Ordering::Weak;
};

/// The step's `address` in each lane.
Lanes<std::uint64_t> addressesOf(const Warp& warp, const Instruction& step);

void loadLanes(Warp& warp, const Instruction& step, const Transfer& transfer, const Lanes<std::uint64_t>& addresses,
               LaneData& data);
void storeLanes(Warp& warp, const Instruction& step, const Transfer& transfer, const Lanes<std::uint64_t>& addresses,
                const LaneData& data);

} // namespace kp::sim

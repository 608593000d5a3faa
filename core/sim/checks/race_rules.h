#pragma once

#include "core/sim/checks/happens_before.h"
#include "core/sim/exec/observer.h"

/// Which accesses conflict, and what to say of those that do.
namespace kp::sim {

enum class Distance { SameWarp, SameBlock, OtherBlock };

inline Distance distanceBetween(const Touch& one, const Touch& other) {
    if (one.block != other.block)
        return Distance::OtherBlock;
    return one.thread() / warpLanes == other.thread() / warpLanes ? Distance::SameWarp : Distance::SameBlock;
}

/// `synchronises` as HappensBefore has it.
Strength strengthOf(const Instruction& step, const Access& access, bool synchronises);

/// Whether two accesses to one place, of which one writes and neither is plain, need to be ordered all the same.
bool strongAccessesConflict(const Touch& one, const Touch& other);

/// `main` is the access at which the finding stands.
std::string_view adviceOnRace(const Touch& main, const Touch& other, Order order);

} // namespace kp::sim

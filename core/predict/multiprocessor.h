#pragma once

#include "core/predict/bound.h"
#include "core/predict/memory_path.h"

namespace kp::predict {

/// What a warp can wait for besides a busy unit.
enum class Wait : std::uint8_t { Arithmetic, SharedMemory, GlobalMemory, Barrier, Mbarrier, Count };

/// A change to the accesses of some lines, to learn what they cost.
struct Mending {
    enum class Kind : std::uint8_t { None, NoConflicts, Coalesced };

    Kind kind = Kind::None;
    std::vector<std::uint32_t> lines; ///< The most wasteful first.
};

/// The blocks that one multiprocessor is to run.
struct Assignment {
    const GpuProfile& gpu;
    std::span<const StepCost> costs;
    const MemoryTraffic& traffic;
    std::vector<const sass::BlockIssues*> blocks; ///< One may come several times.
    std::uint32_t resident = 1;                   ///< How many it holds at once.
    std::uint64_t l1Bytes = 0;
    double sharers = 1; ///< The multiprocessors that are at work.
    double share = 1;   ///< Of each warp's instructions, from its start, that is to be followed.
    std::size_t lines = 1;
    Mending mending;
};

struct Course {
    double cycles = 0;
    std::vector<double> blockStarts;
    UnitShares busy{};                                                 ///< In cycles.
    std::array<double, static_cast<std::size_t>(Wait::Count)> waits{}; ///< Summed over the warps.
    /// The warps' cycles by line. A wait counts towards the line that is waited for.
    std::vector<double> lineCycles;
};

/// Follows the four schedulers, cycle by cycle, as they issue the blocks' instructions.
Course follow(const Assignment& assignment, const std::stop_token& stop);

} // namespace kp::predict

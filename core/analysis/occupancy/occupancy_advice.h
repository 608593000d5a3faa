#pragma once

#include "core/device/occupancy.h"

/// Resources and occupancy in words, the same for the window and the terminal.
namespace kp {

/// "100%", "37.5%".
std::string formatOccupancy(std::uint32_t warps, std::uint32_t maxWarps);

/// "shared memory".
std::string_view labelOf(OccupancyLimit limit);

/// For a table: "registers, shared memory"; "none" where the SM is full.
std::string describeLimits(const Occupancy& occupancy);

/// A change that gives more warps.
struct OccupancyRemedy {
    std::string change; ///< "at most 64 registers a thread".
    OccupancyInput changed;
};

/// The least to give up for one more block, and the nearest block size that does best. Either may be absent.
std::vector<OccupancyRemedy> remediesFor(const OccupancyInput& input);

struct OccupancyAdvice {
    std::string cause;  ///< A sentence on what limits it, or on why the block cannot launch.
    std::string remedy; ///< Sentences on what would raise it; may be empty.
};

OccupancyAdvice adviseOn(const OccupancyInput& input);

/// What spills or local memory mean for this kernel; empty where it has neither.
std::string describeLocalMemory(const KernelResources& resources, bool knowsSpills);

} // namespace kp

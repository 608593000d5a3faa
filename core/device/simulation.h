#pragma once

#include "core/base/members.h"
#include "core/device/profile.h"

#include "core/device/device_range.h"
#include "core/device/line_coverage.h"
#include <map>

namespace kp {

/// What the user asks of the simulator. A GPU takes no notice of it.
struct SimulationOptions {
    /// Races, uninitialised reads, barriers and warp masks. Bounds, alignment and deadlock are always checked.
    bool checks = false;
    bool profiles = false;
    unsigned threads = 0; ///< 0 for one on each core.
    /// Runs only this many blocks, spread over the grid from its first to its last; 0 runs them all.
    std::uint64_t sampleBlocks = 0;
    bool tracesNotFinite = false; ///< Notes where the first NaN and the first infinity are made.
    bool recordsLines = false;    ///< Notes which lines of a -G build run, as the checks also do.
    /// Blocks that run besides a sample, and in which a -G twin follows every value.
    std::vector<Dim3> suspects;
    std::optional<Dim3> onlyBlock; ///< It runs with its cluster, and no other does.
};
KP_MEMBERS(SimulationOptions, checks, profiles, threads, sampleBlocks, tracesNotFinite, recordsLines, suspects,
           onlyBlock)

/// The same kernel built with -G, in which the faulty reads that the optimiser deletes are still there.
struct DebugTwin {
    std::string ptx;
    std::map<std::string, std::string> symbols; ///< Its kernels and variables, by the symbols of the plan.
};
KP_MEMBERS(DebugTwin, ptx, symbols)

/// What the simulator needs beyond a GPU's plan.
struct SimulationPlan {
    SimulationOptions options;
    /// The source and the user's own headers, as the PTX names them. Code from any other file is library code.
    std::vector<std::string> userFiles;
    std::optional<DebugTwin> debugTwin;
    bool isDebug = false; ///< Of the plan's own build.
    bool isTwin = false;  ///< It repeats a launch of an optimised build, and so follows values in only some blocks.
    /// The lines of the source, the first of `userFiles`, on which a thread may return early. In a -G build the checks
    /// can then tell a thread that returned before a barrier from one that skipped it.
    std::optional<std::vector<int>> returnLines;
    std::vector<int> castLines; ///< Those of the source with a cast to a pointer, which may lead through all rows.
    /// The simulator keeps its own time-out, so that it can say how far it came and where it was.
    double timeoutSeconds = 10;
    /// The time-out starts again whenever a block ends, so that it stops only a kernel that makes no progress.
    bool progressRenewsTimeout = false;
    int capability = 90;                 ///< Of the GPU that is simulated, whose launch limits apply.
    std::uint32_t multiprocessors = 132; ///< Likewise.
    /// What the machine code of the kernels uses, by symbol. Without that, the PTX tells only of shared memory.
    std::map<std::string, KernelResources> resources;
    std::uint64_t heapBytes = 8U << 20U; ///< For malloc and new in kernels.
};
KP_MEMBERS(SimulationPlan, options, userFiles, debugTwin, isDebug, isTwin, returnLines, castLines, timeoutSeconds,
           progressRenewsTimeout, capability, multiprocessors, resources, heapBytes)

/// One thread of a run.
struct ThreadId {
    std::uint64_t launch = 0; ///< From 0.
    Dim3 block{0, 0, 0};
    Dim3 thread{0, 0, 0};

    bool operator==(const ThreadId&) const = default;
};
KP_MEMBERS(ThreadId, launch, block, thread)

/// Where a value was made.
struct Origin {
    std::string file;
    int line = 0;
    std::string event; ///< "thread (5,0,0) of block (3,0,0) computed 0 / 0".
    ThreadId thread;
};
KP_MEMBERS(Origin, file, line, event, thread)

struct SimulationResult {
    double milliseconds = 0; ///< Of executing alone. It says nothing about the time on a GPU.
    bool wasChecked = false;
    std::uint64_t blocksRun = 0; ///< To their end.
    std::uint64_t blocksInGrid = 0;
    std::uint64_t stepsRun = 0; ///< By warps.
    bool isSampled = false;     ///< The buffers then hold only those blocks' part of the result.
    std::optional<Profile> profile;
    std::optional<LineCoverage> lines; ///< After a check, unless no -G build could follow it to its end.
    std::optional<Origin> firstNaN;
    std::optional<Origin> firstInfinity;
    bool usedIllegalAddress = false; ///< One that is near no array, at which a GPU would have stopped the kernel.
    bool spunInVain = false;         ///< Its deadlock is that of a thread which waits for a value in memory.
    /// From the first to the last byte that it wrote of each piece of attached memory. Empty for a kernel that could
    /// be signalling to the host.
    std::vector<DeviceRange> hostWrites;
    /// Blocks that got an undefined value. Only a -G build shows whether that matters.
    std::vector<Dim3> suspects;
};
KP_MEMBERS(SimulationResult, milliseconds, wasChecked, blocksRun, blocksInGrid, stepsRun, isSampled, profile, lines,
           firstNaN, firstInfinity, usedIllegalAddress, spunInVain, hostWrites, suspects)

} // namespace kp

#pragma once

#include "core/sim/exec/finding_log.h"
#include "core/sim/exec/memory.h"

#include "core/sim/exec/device_runtime.h"
#include <mutex>

namespace kp::sim {

/// What blocks print, kept in the order of the grid whichever thread ran them. Past the limit, the end is dropped.
class PrintedText {
public:
    explicit PrintedText(std::size_t limitBytes) : m_limitBytes(limitBytes) {}

    void append(std::uint64_t block, std::string_view text);
    std::string text() const;
    bool isCut() const { return m_firstCutBlock != UINT64_MAX; }
    /// Whether anything more from this block would be dropped.
    bool isFullFor(std::uint64_t block) const { return block >= m_firstCutBlock; }

private:
    std::size_t m_limitBytes;
    std::mutex m_mutex;
    std::map<std::uint64_t, std::string> m_byBlock;
    std::size_t m_bytes = 0;
    std::atomic<std::uint64_t> m_firstCutBlock = UINT64_MAX;
};

/// Of the places that are offered, keeps the first of the earliest block, whichever thread ran that.
class FirstOrigin {
public:
    bool wants(std::uint64_t block) const { return block < m_block; }
    void offer(std::uint64_t block, Origin origin);
    const std::optional<Origin>& origin() const { return m_origin; }

private:
    std::mutex m_mutex;
    std::atomic<std::uint64_t> m_block = UINT64_MAX;
    std::optional<Origin> m_origin;
};

/// From the first byte that was written of a region to past the last.
struct WrittenSpan {
    std::uint64_t start = UINT64_MAX;
    std::uint64_t end = 0;

    void include(const WrittenSpan& other) { *this = {std::min(start, other.start), std::max(end, other.end)}; }
};

/// By the address of each attached region.
using HostWrites = std::map<DeviceAddress, WrittenSpan>;

/// What all blocks of one launch share.
struct Launch {
    Launch(const Program& decoded, const Geometry& shape, GlobalMemory& globals, const SimulationOptions& options);

    /// Blocks are numbered in the order in which they start, one cluster after another. A sample has whole clusters.
    Dim3 indexOf(std::uint64_t block) const;
    bool isSampled() const { return blockCount < geometry.grid.volume(); }
    void noteSuspicion(Site site, std::uint64_t block);
    /// For each site at which threads got an undefined value, the earliest such block. Call it once no block runs.
    std::vector<Dim3> suspects() const;
    /// "thread (5,0,0) of block (3,0,0)".
    std::string describeThread(std::uint64_t block, unsigned thread) const;
    /// "line 12", or "line 12 of common.cuh" where `site` is in another file than `from`.
    std::string describeSite(Site site, Site from) const;

    const Program& program;
    Geometry geometry;
    GlobalMemory& memory;
    std::uint64_t sampledClusters;     ///< Spread over the grid; all of them, unless this is a sample.
    std::vector<Dim3> furtherClusters; ///< They run after those.
    std::uint64_t blockCount = 0;
    bool hasOneThread = false;              ///< Of the host's, for the time being.
    std::vector<Lanes<Dim3>> threadIndices; ///< For each warp.
    PrintedText output;
    PrintedText assertOutput;
    FirstOrigin firstNaN;
    FirstOrigin firstInfinity;
    std::atomic<bool> usedIllegalAddress = false;
    std::atomic<bool> spunInVain = false;
    std::mutex endingMutex; ///< For the next three, to which each Block adds.
    std::map<Site, std::uint64_t> firstSuspects;
    HostWrites hostWrites;
    /// Not 0 for each step, or first step of a straight run, that a warp came to. Empty where that is not asked.
    Bytes stepsReached;
    DeviceRuntime runtime;
};

} // namespace kp::sim

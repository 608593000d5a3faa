#pragma once

#include "core/device/warp_access.h"

#include <bit>
#include <vector>

namespace kp::sass {

inline constexpr unsigned lineBytes = 128;
inline constexpr unsigned sectorsInLine = lineBytes / sectorBytes;

/// What a request asks of one line of 128 bytes.
struct LineUse {
    std::uint32_t line = 0;   ///< Its address, divided by its size.
    std::uint8_t sectors = 0; ///< A bit for each.
    std::uint8_t passes = 0;  ///< For each sector, the most lanes that take one word of it, summed.
    std::uint8_t freshSectors =
        0; ///< Those that its block has not used in this way before, once that has been worked out.
};

/// One warp's access to memory.
struct Request {
    /// For shared memory, which has no lines.
    static constexpr std::uint16_t sharedArray = UINT16_MAX;
    /// For local memory, and for an address in no array.
    static constexpr std::uint16_t privateArray = UINT16_MAX - 1;
    /// For constant memory, where each different address is a wavefront.
    static constexpr std::uint16_t constantArray = UINT16_MAX - 2;

    bool isGlobal() const { return array < constantArray; }

    std::uint32_t firstLine = 0; ///< In shared memory, the first lane's offset instead.
    std::uint16_t lineCount = 0;
    std::uint16_t idealSectors = 0;    ///< The fewest that could hold its bytes.
    std::uint8_t wavefronts = 1;       ///< The cycles that it takes of the banks of L1 or shared memory.
    std::uint8_t idealWavefronts = 1;  ///< Without conflicts.
    std::uint16_t array = sharedArray; ///< In DeviceImage::arrays().
    bool isIrregular = false;          ///< Its lines follow no order, as where they come from data.
};

struct Issue {
    static constexpr std::uint32_t mostInstructions = 1U << 24U;

    std::uint32_t instruction : 24 = 0;
    std::uint32_t lanes : 6 = 0; ///< That take part. At a branch, each goes one way or the other.
    bool hasLanes : 1 = false;   ///< Its predicate holds for some. An access to memory then has a Request.
    bool jumps : 1 = false;
};

/// A gate is one phase of an mbarrier, or one use of a barrier of part of a block. It opens when all the instructions
/// that signal it are done.
struct GateUse {
    std::uint32_t issue = 0; ///< In the warp's trace.
    std::uint32_t gate = 0;
    bool waits = false; ///< Or else it signals.
};

/// All that a warp issued, in order.
struct WarpTrace {
    std::vector<Issue> issues;
    std::vector<Request> requests;
    std::vector<LineUse> lines;
    std::vector<GateUse> gateUses;

    std::span<const LineUse> linesOf(const Request& request) const {
        return std::span(lines).subspan(request.lineCount > 0 ? request.firstLine : 0, request.lineCount);
    }
    unsigned sectorsOf(const Request& request) const {
        unsigned sectors = 0;
        for (const LineUse& use : linesOf(request))
            sectors += static_cast<unsigned>(std::popcount(use.sectors));
        return sectors;
    }
};

struct BlockIssues {
    std::vector<WarpTrace> warps;
    std::vector<std::uint32_t> signalsOfGate;

    /// What it takes to follow: its instructions and its lines.
    std::uint64_t work() const {
        std::uint64_t sum = 0;
        for (const WarpTrace& warp : warps)
            sum += warp.issues.size() + warp.lines.size();
        return sum;
    }
};

} // namespace kp::sass

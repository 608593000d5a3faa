#pragma once

#include "core/device/run_result.h"
#include "core/sim/exec/geometry.h"
#include "core/sim/exec/observer.h"

#include <algorithm>
#include <map>

/// The debugger records one block of a -G build as it runs, and then moves about in that record.
namespace kp::debug {

/// The number of a step among all that a block's warps took. As a moment, it is just before that step.
using Tick = std::uint32_t;
inline constexpr Tick never = UINT32_MAX;

/// A buffer or a variable, a shared array, or a warp's local memory.
struct MemoryId {
    ptx::Space space = ptx::Space::Global; ///< Constant memory counts as global.
    std::uint32_t index = 0;

    auto operator<=>(const MemoryId&) const = default;
};

/// Some bytes of memory.
struct Spot {
    MemoryId memory;
    std::uint64_t offset = 0;
    std::uint64_t bytes = 0;

    bool operator==(const Spot&) const = default;
};

struct TracedStep {
    std::uint32_t pc = 0;
    LaneMask lanes = 0;
    std::uint16_t depth = 0;
    std::uint16_t warp = 0;
};

/// Each of its lanes has `bytes` in BlockTrace::data, one after another.
struct LaneEvent {
    Tick tick = 0;
    LaneMask lanes = 0;
    std::uint32_t bytes = 0;
    std::uint32_t data = 0;
};

struct TracedAssignment : LaneEvent {
    std::uint32_t variable = 0;
    std::uint32_t offset = 0;
};

/// Its data is what was read, or what was there after the write.
struct TracedAccess : LaneEvent {
    AccessKind kind = AccessKind::Load;
    MemoryId memory;
    sim::Site site = 0;
    std::uint32_t offsets = 0; ///< Where BlockTrace::offsets has those of its lanes.
    /// It was written by a bulk copy, or by another block. It is noted for the latest step, whose work it is not.
    bool isForeign = false;
};

struct TracedShuffle : LaneEvent {
    LaneMask undefined = 0;
    sim::Lanes<std::uint8_t> sources{};
};

struct TracedPrint {
    Tick tick = 0;
    unsigned thread = 0;
    std::string text;
};

struct TracedMemory {
    std::string name;
    std::uint64_t bytes = 0;
    DeviceAddress address = 0;           ///< Of a global one.
    std::vector<std::uint32_t> accesses; ///< In BlockTrace::accesses.
    std::vector<std::uint32_t> writes;   ///< Likewise.
};

struct BlockTrace {
    const sim::Program* program = nullptr;
    sim::Geometry geometry;
    std::uint64_t launch = 0;
    Dim3 block;

    // Each list is in the order of time, and the assignments are so for each warp.
    std::vector<TracedStep> steps;
    std::vector<std::vector<Tick>> stepsByWarp;
    std::vector<TracedAssignment> assignments;
    std::map<std::pair<unsigned, std::uint32_t>, std::vector<std::uint32_t>> assignmentsByWarpAndVariable;
    std::vector<TracedAccess> accesses;
    std::vector<TracedShuffle> shuffles;
    std::vector<TracedPrint> prints;
    std::vector<Tick> barriers; ///< The moments at which threads were let go.

    Bytes data;
    std::vector<std::uint64_t> offsets;
    std::map<MemoryId, TracedMemory> memories;
    std::map<std::uint32_t, Bytes> startingValues; ///< Of the first bytes of each variable in global memory.

    std::vector<Finding> findings;
    std::vector<std::string> notes;
    bool isCut = false; ///< It reached the limit before the block ended.

    const sim::Instruction& instructionAt(Tick tick) const { return program->code[steps[tick].pc]; }
    const sim::SourceStatement& statementAt(Tick tick) const {
        return program->source.statements[instructionAt(tick).statement];
    }

    ByteView bytesOf(const LaneEvent& event, unsigned lane) const {
        return ByteView(data).subspan(event.data + std::size_t{rankOf(event, lane)} * event.bytes, event.bytes);
    }
    std::uint64_t offsetOf(const TracedAccess& access, unsigned lane) const {
        return offsets[access.offsets + rankOf(access, lane)];
    }
    /// The lanes of the access that touch any of the spot.
    LaneMask lanesAt(const TracedAccess& access, const Spot& spot) const;

    static unsigned rankOf(const LaneEvent& event, unsigned lane) {
        return std::popcount(event.lanes & (sim::laneBit(lane) - 1));
    }
};

/// The events from `begin` up to `end`.
template <typename Event>
std::span<const Event> eventsBetween(const std::vector<Event>& events, Tick begin, Tick end) {
    const auto from = [&](Tick tick) {
        return std::ranges::partition_point(events, [&](const Event& event) { return event.tick < tick; });
    };
    return {from(begin), from(std::max(begin, end))};
}

MemoryId idOf(const sim::Region& region);

/// Thrown through the simulator once a trace has reached its limit.
struct TraceIsFull {};

/// Fills `trace` with what its block does, and ignores the others.
std::unique_ptr<sim::Observer> makeRecorder(const sim::Block& block, BlockTrace& trace);

} // namespace kp::debug

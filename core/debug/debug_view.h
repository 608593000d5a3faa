#pragma once

#include "core/debug/line_values.h"
#include "core/debug/shared_view.h"

namespace kp::debug {

/// One number of a variable, in each lane of a warp.
struct VariableRow {
    std::string name;
    std::string typeName;
    sim::Lanes<std::string> values; ///< Empty where it has not been set.
    LaneMask changed = 0;           ///< By this line.
};

struct CallFrame {
    std::string function;
    SourceLine place;
    std::size_t stop = 0;
};

/// A value that the line read, with where it came from in words.
struct Input {
    LineValue value;
    std::string origin;
    bool canBeFollowed = false;
};

/// All that is shown of one thread at the end of a line. It refers to nothing else, so any thread may keep it.
struct DebugView {
    ThreadId thread;
    Dim3 grid;
    Dim3 block;
    std::uint64_t launchCount = 1;
    std::size_t stop = 0;
    std::size_t stopCount = 0;
    SourceLine place;
    unsigned lane = 0;

    bool isCalling = false; ///< The line has run only up to a call.
    LaneMask existingLanes = 0;
    LaneMask activeLanes = 0;

    std::vector<CallFrame> calls; ///< The innermost first.
    std::vector<VariableRow> variables;
    std::vector<Input> inputs;
    std::vector<LineValue> outputs;
    std::map<SourceLine, std::string> lineValues; ///< What each line of the calls in progress set last.
    std::vector<SharedView> shared;
    std::vector<std::string> notes;

    /// Its number in its block.
    unsigned threadNumber() const { return static_cast<unsigned>(sim::linearOf(thread.thread, block)); }
    /// Of this block. Past its last thread, that one.
    ThreadId threadAt(unsigned warp, unsigned laneOfWarp) const {
        const std::uint64_t number = std::min<std::uint64_t>(warp * warpLanes + laneOfWarp, block.volume() - 1);
        return {thread.launch, thread.block, sim::coordinatesOf(number, block)};
    }
};

DebugView viewOf(const ThreadState& state, std::span<const BufferSpec> buffers);

/// "thread 5 of block 3", or with as many coordinates as the launch has.
std::string describeThread(const ThreadId& thread, const Dim3& grid, const Dim3& block);
/// "5", or "(5, 2)" in a shape of two dimensions.
std::string describeIndex(const Dim3& index, const Dim3& shape);
/// "i = 5, y[5] = 2.5".
std::string describeValues(std::span<const LineValue> values, std::size_t most);

} // namespace kp::debug

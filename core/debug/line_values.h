#pragma once

#include "core/debug/thread_state.h"

namespace kp::debug {

/// A value that a line has read or set.
struct LineValue {
    enum class Kind {
        Variable,
        Memory, ///< An element of shared or global memory.
        Result, ///< Of a function of the user's.
        Shuffle,
        Call,   ///< No value: the line that called this function, or where an inlined one returned.
        Output, ///< Of printf.
    };

    Kind kind = Kind::Variable;
    std::string name;
    std::string text;
    std::optional<Number> number; ///< None for a pointer, an enumerator, and what has not been set.
    std::optional<Spot> spot;     ///< Of Memory.
    Tick tick = 0;                ///< When it was read or set.
    /// For what was read: the thread of this block that it came from. Without a tick, it was there before the block.
    Setter origin;
};

/// All that the stop's line has read so far, but for what it has set itself.
std::vector<LineValue> valuesRead(const ThreadState& state, std::span<const BufferSpec> buffers);
/// What the stop has set, each with its last value.
std::vector<LineValue> valuesSet(const ThreadState& state);

} // namespace kp::debug

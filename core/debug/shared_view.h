#pragma once

#include "core/debug/thread_state.h"

namespace kp::debug {

inline constexpr std::uint64_t mostCellsInRounds = 1024;

struct Touched {
    bool isRead = false;
    bool isWritten = false;
};

struct SharedCell {
    std::string text; ///< Empty until a thread has written it.
    Touched now;      ///< By the warp, on this line.
    Touched lately;   ///< By the block, since its last barrier.
    Setter setter;
};

/// What the block did to an array between two barriers.
struct SharedRound {
    std::vector<Touched> cells;
    std::vector<std::pair<std::uint32_t, std::uint32_t>>
        flows; ///< A thread read the first cell and then wrote the second.
};

/// A shared array in its declared shape.
struct SharedView {
    std::string name;
    std::string typeName;
    std::vector<std::uint64_t> shape; ///< Empty for a single value.
    MemoryId memory;
    std::uint64_t cellBytes = 0;
    std::vector<SharedCell> cells;   ///< The first several thousand.
    std::vector<SharedRound> rounds; ///< The last few, ending with the present one. None for a large array.

    std::string nameOf(std::size_t cell) const;
    Spot spotOf(std::size_t cell) const { return {memory, cell * cellBytes, cellBytes}; }
};

std::vector<SharedView> sharedViewsOf(const ThreadState& state);

} // namespace kp::debug

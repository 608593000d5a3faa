#pragma once

#include "core/data/buffer_spec.h"
#include "core/debug/block_trace.h"

#include <functional>

/// The observers with which a Replay searches a run, and takes a launch back.
namespace kp::debug {

/// Calls `onWrite(how many lanes)` before each write to the spot, and any `onEvent()` before each access that it hears
/// of.
std::unique_ptr<sim::Observer> makeSpotWatcher(const Spot& spot, std::function<void(unsigned)> onWrite,
                                               std::function<void()> onEvent = nullptr);

/// Calls `onLine()` whenever a block has printed this line. The text must outlive it.
std::unique_ptr<sim::Observer> makeLineWatcher(std::string_view line, std::function<void()> onLine);

/// What global memory held before a launch on one thread wrote it.
class UndoLog {
public:
    std::unique_ptr<sim::Observer> makeObserver();
    void undo(const sim::GlobalMemory& memory) const;

private:
    class BlockObserver;

    static constexpr std::uint64_t pageBytes = 1024;
    std::map<std::pair<std::uint32_t, std::uint64_t>, Bytes> m_pages; ///< By region and offset.
};

struct Difference {
    std::string name;
    std::string debugValue;
    std::string optimisedValue;
    bool isRounding = false;
};

/// Between what the traced block left in global memory, and what is there now.
std::optional<Difference> largestDifference(const BlockTrace& trace, std::span<const BufferSpec> buffers,
                                            const sim::GlobalMemory& memory);

} // namespace kp::debug

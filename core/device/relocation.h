#pragma once

#include "core/data/buffer_spec.h"
#include "core/data/value_source.h"
#include "core/device/device_range.h"
#include <map>

namespace kp {

/// How far outside a buffer a pointer in data may be and still count as made from it.
inline constexpr std::uint64_t pointerMargin = 32U << 10U;

/// For each 64-bit word of an element, whether it can be a pointer: whether it holds no other number than one 64-bit
/// integer. The pattern repeats along the buffer. Among plain bytes, every word can.
std::vector<bool> pointerWordsOf(const ElementType& element);

/// Translates the pointers in a plan's buffers between their stored addresses and those on a device. Only the kernels
/// see the latter, so results can be compared and saved wherever the buffers lay.
class Relocation {
public:
    Relocation() = default;
    /// One address for each buffer.
    Relocation(std::span<const BufferSpec> buffers, std::span<const DeviceAddress> addresses);

    /// For the whole of a buffer.
    void toDevice(const BufferSpec& buffer, std::span<std::uint8_t> contents) const;
    /// Fills `target` with a part of what `source` has of the buffer, with its pointers as they are stored.
    void readStored(const BufferSpec& buffer, const ByteReader& source, std::uint64_t offset,
                    std::span<std::uint8_t> target) const;

private:
    struct Move {
        std::uint64_t bytes = 0;
        DeviceAddress to = 0;
    };
    using Moves = std::map<DeviceAddress, Move>; ///< By where each starts.

    static void apply(const Moves& moves, const ElementType& element, std::uint64_t firstWord,
                      std::span<std::uint8_t> contents);

    Moves m_toDevice;
    Moves m_toStored;
};

/// Among ranges that do not overlap, by their starts: the one that holds the address, or else the nearest within
/// `margin`, or else the end. An address just past a range is at no distance from it.
template <typename Ranges>
auto findRangeNear(const Ranges& ranges, DeviceAddress address, std::uint64_t margin) {
    const auto after = ranges.upper_bound(address);
    const std::uint64_t toAfter = after != ranges.end() ? after->first - address : UINT64_MAX;
    if (after != ranges.begin()) {
        const auto before = std::prev(after);
        const std::uint64_t offset = address - before->first;
        if (offset - std::min(offset, before->second.bytes) <= std::min(margin, toAfter))
            return before;
    }
    return toAfter <= margin ? after : ranges.end();
}

} // namespace kp

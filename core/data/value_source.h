#pragma once

#include "core/data/picture_layout.h"

namespace kp {

/// Fills `target` with a buffer's bytes from `offset` on.
using ByteReader = std::function<void(std::uint64_t offset, std::span<std::uint8_t> target)>;

/// The numbers in a buffer's cells, or their differences from those of another buffer that is laid out alike.
class ValueSource {
public:
    ValueSource(PictureLayout layout, ByteReader read, ByteReader readSubtracted = {})
        : m_layout(std::move(layout)), m_read(std::move(read)), m_readSubtracted(std::move(readSubtracted)) {}

    const PictureLayout& layout() const { return m_layout; }

    /// One lane of a run of cells. The span lasts until the next call. Reading `ahead` more cells spares later calls.
    std::span<const double> values(std::uint64_t first, std::uint64_t count, std::size_t lane, std::uint64_t ahead = 0);

private:
    PictureLayout m_layout;
    ByteReader m_read;
    ByteReader m_readSubtracted;
    std::uint64_t m_first = 0;
    std::uint64_t m_end = 0;
    Bytes m_bytes;
    Bytes m_subtractedBytes;
    std::vector<double> m_values;
    std::vector<double> m_subtracted;
};

} // namespace kp

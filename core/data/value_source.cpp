#include "core/data/value_source.h"

#include "core/data/lane_values.h"

#include <cmath>

namespace kp {

std::span<const double> ValueSource::values(std::uint64_t first, std::uint64_t count, std::size_t lane,
                                            std::uint64_t ahead) {
    const std::uint64_t size = m_layout.cellBytes;
    if (first < m_first || first + count > m_end) {
        m_first = first;
        m_end = std::min(first + count + ahead, m_layout.cells);
        m_bytes.resize((m_end - first) * size);
        m_read(first * size, m_bytes);
        m_subtractedBytes.resize(m_readSubtracted ? m_bytes.size() : 0);
        if (m_readSubtracted)
            m_readSubtracted(first * size, m_subtractedBytes);
    }
    const std::uint64_t start = (first - m_first) * size;
    m_values.resize(count);
    loadLane(m_bytes.data() + start, size, m_layout.lanes.at(lane), m_values);
    if (m_readSubtracted) {
        m_subtracted.resize(count);
        loadLane(m_subtractedBytes.data() + start, size, m_layout.lanes[lane], m_subtracted);
        for (std::size_t index = 0; index < count; ++index) {
            const double other = m_subtracted[index];
            const bool isSame = m_values[index] == other || (std::isnan(m_values[index]) && std::isnan(other));
            m_values[index] = isSame ? 0 : m_values[index] - other;
        }
    }
    return m_values;
}

} // namespace kp

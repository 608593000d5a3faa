#include "core/sim/exec/written_bytes.h"

#include <algorithm>

namespace kp::sim {

namespace {

std::uint64_t firstMark(const ZeroedMemory& marks, int value, std::uint64_t from, std::uint64_t end) {
    const auto* found =
        from < end ? static_cast<const std::uint8_t*>(std::memchr(marks.data() + from, value, end - from)) : nullptr;
    return found != nullptr ? static_cast<std::uint64_t>(found - marks.data()) : end;
}

} // namespace

std::shared_ptr<WrittenBytes> WrittenBytes::clone() const {
    auto copy = std::make_shared<WrittenBytes>(m_marks.size(), m_startsUndefined);
    copy->m_prefix = m_prefix;
    copy->storeBytes = storeBytes.load();
    copy->hasAtomics = hasAtomics.load();
    const std::uint64_t first = firstMark(m_marks, 1, m_prefix, m_marks.size());
    std::memcpy(copy->m_marks.data() + first, m_marks.data() + first, m_marks.size() - first);
    return copy;
}

bool WrittenBytes::isAnyWritten(std::uint64_t offset, unsigned bytes) const {
    return offset < m_prefix || m_marks.data()[offset] != 0 || firstWritten(offset, offset + bytes) < offset + bytes;
}

std::uint64_t WrittenBytes::firstUnwritten(std::uint64_t from, std::uint64_t end) const {
    return firstMark(m_marks, 0, std::max(from, m_prefix), end);
}

std::uint64_t WrittenBytes::firstWritten(std::uint64_t from, std::uint64_t end) const {
    return from < m_prefix ? from : firstMark(m_marks, 1, from, end);
}

void WrittenBytes::markFromHost(std::uint64_t offset, std::uint64_t bytes) {
    if (offset <= m_prefix)
        m_prefix = std::max(m_prefix, offset + bytes);
    else
        std::memset(m_marks.data() + offset, 1, bytes);
}

} // namespace kp::sim

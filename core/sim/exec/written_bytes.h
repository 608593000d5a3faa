#pragma once

#include "core/sim/exec/zeroed_memory.h"

#include <atomic>
#include <cstring>
#include <memory>

namespace kp::sim {

/// Which bytes of an allocation have been written. Threads may mark at the same time.
class WrittenBytes {
public:
    /// `startsUndefined` where every write is seen, so that reading any other byte is a mistake.
    WrittenBytes(std::uint64_t bytes, bool startsUndefined) : m_marks(bytes), m_startsUndefined(startsUndefined) {}
    std::shared_ptr<WrittenBytes> clone() const;

    bool startsUndefined() const { return m_startsUndefined; }
    bool isComplete() const { return m_prefix == m_marks.size(); }
    bool isAnyWritten(std::uint64_t offset, unsigned bytes) const;
    /// The end where there is none.
    std::uint64_t firstUnwritten(std::uint64_t from, std::uint64_t end) const;
    std::uint64_t firstWritten(std::uint64_t from, std::uint64_t end) const;

    /// As a kernel's thread does.
    void mark(std::uint64_t offset, unsigned bytes) { std::memset(m_marks.data() + offset, 1, bytes); }
    // These two are for when no kernel runs.
    void markFromHost(std::uint64_t offset, std::uint64_t bytes);
    void settle() { m_prefix = firstUnwritten(m_prefix, m_marks.size()); }

    std::atomic<unsigned> storeBytes = 0; ///< The size of an element, as a kernel's store had it; 0 before any.
    std::atomic<bool> hasAtomics = false;

private:
    ZeroedMemory m_marks;
    std::uint64_t m_prefix = 0; ///< All before it are written, whatever their marks. So a copy costs no memory.
    bool m_startsUndefined;
};

} // namespace kp::sim

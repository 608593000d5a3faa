#pragma once

#include "core/device/device_range.h"
#include "core/sim/exec/observer.h"

#include <map>
#include <mutex>

namespace kp {

/// The bytes of global memory that a launch or a copy has read and written.
class Footprint {
public:
    struct Conflict {
        DeviceAddress address = 0;
        bool doesEarlierWrite = false;
        bool doesLaterWrite = false;
    };

    Footprint() = default;
    /// That of a copy or a fill. A range may be empty.
    Footprint(DeviceRange target, DeviceRange source) : m_target(target), m_source(source) {}

    /// Adds what a block does. Any thread may call it, and the footprint is whole once the observers are gone.
    std::unique_ptr<sim::Observer> makeObserver();

    /// The first byte whose value, or what was read of it, depends on which of the two comes first. A write that leaves
    /// a value as it was changes nothing, atomics commute, and two copies are left to their author.
    std::optional<Conflict> conflictWith(const Footprint& later) const;
    std::size_t pageCount() const { return m_pages.size(); }

private:
    class BlockObserver;

    static constexpr std::uint64_t wordBytes = 64;
    static constexpr std::uint64_t pageBytes = 64 * wordBytes;

    /// A bit for each byte.
    struct Word {
        std::uint64_t read = 0;
        std::uint64_t written = 0;
        std::uint64_t changed = 0;
        std::uint64_t updated = 0; ///< Atomically.

        void add(const Word& other);
    };
    using Page = std::array<Word, pageBytes / wordBytes>;

    Word wordAt(DeviceAddress start, const Page* page) const;

    DeviceRange m_target;
    DeviceRange m_source;
    std::mutex m_mutex;
    std::map<std::uint64_t, Page> m_pages;
};

} // namespace kp

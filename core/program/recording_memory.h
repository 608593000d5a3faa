#pragma once

#include "core/program/recording.h"

namespace kp {

/// A place in, or near, one of LaunchMoment::memory.
struct MemoryPlace {
    std::size_t allocation = 0;
    std::int64_t offset = 0;
};

/// What an address is that belongs to none of a program's allocations.
enum class StrayAddress {
    Other, ///< Null, the host's, or no address at all. It means the same in any run.
    Freed,
    Function,
    Unlisted, ///< What a kernel allocated, a virtual table or a string literal.
};

/// A program's memory just before a launch, and after it. Each allocation is read when it is first asked for.
class LaunchMemory {
public:
    /// Both must outlive it.
    LaunchMemory(const LaunchMoment& moment, Device& device);

    const LiveMemory& operator[](std::size_t allocation) const { return m_moment.memory[allocation]; }
    /// An address just past an allocation is within a margin of 0.
    std::optional<MemoryPlace> find(DeviceAddress address, std::uint64_t margin) const;
    /// Only the simulator's addresses tell; on a GPU each is Other.
    StrayAddress classify(DeviceAddress address);

    /// Once the launch has run, only for an allocation that was asked for before.
    const Bytes& before(std::size_t allocation);
    const Bytes& after(std::size_t allocation);
    /// Row after row without gaps, as they are now.
    Bytes texelsOf(const TextureImage& image) const;

private:
    struct Extent {
        std::uint64_t bytes = 0;
        std::size_t allocation = 0;
    };

    const Bytes& readOnce(std::map<std::size_t, Bytes>& known, std::size_t allocation);

    const LaunchMoment& m_moment;
    Device& m_device;
    std::map<DeviceAddress, Extent> m_extents;
    std::map<std::size_t, Bytes> m_before;
    std::map<std::size_t, Bytes> m_after;
    std::map<std::uint64_t, StrayAddress> m_straySlots;
};

} // namespace kp

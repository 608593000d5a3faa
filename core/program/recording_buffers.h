#pragma once

#include "core/device/plan_runner.h"
#include "core/program/recording_reach.h"

namespace kp {

/// One buffer of a recorded project.
struct RecordedBuffer {
    enum class Owner { Project, Argument, Variable };

    std::string name;
    Owner owner = Owner::Project;
    ReachedAllocation view;
    std::vector<MemoryPlace> parts; ///< Its allocations, each with where it starts here.
    std::uint64_t bytes = 0;
    std::int64_t ownersOffset = 0; ///< Where the argument points that it is named after.
    bool holdsPointers = false;
    bool isPointedTo = false; ///< From data.
};

/// Gives the memory that a launch reaches its names and its places in a project.
class RecordedBuffers {
public:
    /// Both must outlive it.
    RecordedBuffers(const PendingLaunch& launch, const Reach& reach);

    const std::vector<RecordedBuffer>& all() const { return m_buffers; }
    const RecordedBuffer& holding(std::size_t allocation) const { return m_buffers[m_homes.at(allocation).buffer]; }
    static DeviceAddress storedAddressOf(std::size_t buffer);

    /// With its pointers as the project stores them, which it notes in the buffers. There are no contents after a
    /// launch that has left a pointer to what is not recorded.
    std::optional<Bytes> contentsOf(std::size_t buffer, Moment moment);

private:
    struct Home {
        std::size_t buffer = 0;
        std::uint64_t start = 0;
    };

    void addArguments();
    void addVariables();
    void addOthers();
    RecordedBuffer& addBuffer(std::string name, RecordedBuffer::Owner owner, std::size_t allocation);
    void addPart(std::size_t allocation);
    std::string unusedName(std::string_view wanted) const;

    const PendingLaunch& m_launch;
    const Reach& m_reach;
    std::vector<RecordedBuffer> m_buffers;
    std::map<std::size_t, Home> m_homes; ///< By allocation.
};

/// What stands for a pointer to freed memory, whose own value could lead into a buffer of a later run.
inline constexpr DeviceAddress freedAddress = 0xDEAD'0000'0000'0000;

} // namespace kp

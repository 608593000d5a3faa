#pragma once

#include "core/device/device.h"
#include "core/program/runtime_calls.h"
#include "core/ptx/outline.h"

#include <deque>
#include <map>

namespace kp {

struct ProgramAllocation {
    runtime::MemoryKind kind = runtime::MemoryKind::Device;
    DeviceRange range;
    std::string name; ///< Empty where the host's name for it is not known.
    SourceLine place;
    std::optional<SourceLine> freedAt;
    std::string symbol; ///< Of a variable, which cannot be freed.
    ModuleId module = 0;
    std::string lastWriter; ///< "the copy on line 12 of main.cu"; empty where that is not known.
    SourceLine lastWriterPlace;

    /// For a message: the name, or else where it was allocated.
    std::string description() const;
};

/// What a program has allocated, and the latest that it has freed.
class Allocations {
public:
    /// Forgets freed ones whose addresses it takes.
    ProgramAllocation& add(ProgramAllocation allocation);
    void noteFreed(DeviceAddress start, const SourceLine& place);

    /// Live or freed. Null where none has that byte.
    ProgramAllocation* holding(DeviceAddress address);
    /// Also one that the address is plainly made from, with an index that is out of bounds.
    const ProgramAllocation* around(DeviceAddress address);
    bool overlapsLive(DeviceRange range) const;
    std::vector<const ProgramAllocation*> live() const;

private:
    std::map<DeviceAddress, ProgramAllocation> m_all;
    std::deque<DeviceAddress> m_freed; ///< The oldest first.
};

} // namespace kp

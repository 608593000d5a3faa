#include "core/program/allocations.h"

#include "core/sim/exec/address_map.h"

namespace kp {

std::string ProgramAllocation::description() const {
    if (!name.empty())
        return name;
    return place.line > 0 ? fmt::format("(memory from line {})", place.line) : "(an allocation)";
}

ProgramAllocation& Allocations::add(ProgramAllocation allocation) {
    const auto [start, bytes] = allocation.range;
    if (const ProgramAllocation* former = holding(start))
        m_all.erase(former->range.address);
    m_all.erase(m_all.lower_bound(start), m_all.lower_bound(start + bytes));
    return m_all[start] = std::move(allocation);
}

void Allocations::noteFreed(DeviceAddress start, const SourceLine& place) {
    constexpr std::size_t mostKept = 1024;
    const auto freed = m_all.find(start);
    if (freed == m_all.end())
        return;
    freed->second.freedAt = place;
    m_freed.push_back(start);
    if (m_freed.size() > mostKept) {
        if (const auto oldest = m_all.find(m_freed.front()); oldest != m_all.end() && oldest->second.freedAt)
            m_all.erase(oldest);
        m_freed.pop_front();
    }
}

ProgramAllocation* Allocations::holding(DeviceAddress address) {
    const auto after = m_all.upper_bound(address);
    ProgramAllocation* before = after != m_all.begin() ? &std::prev(after)->second : nullptr;
    return before != nullptr && before->range.holds(address) ? before : nullptr;
}

const ProgramAllocation* Allocations::around(DeviceAddress address) {
    if (const ProgramAllocation* inside = holding(address))
        return inside;
    // Nothing else lies in the simulator's slot of an allocation, or just outside one in the shared file.
    const auto isNear = [&](const ProgramAllocation& each) {
        constexpr std::uint64_t sharedMargin = 64U << 10U;
        if (each.kind == runtime::MemoryKind::Pinned || each.kind == runtime::MemoryKind::Managed)
            return address + sharedMargin - each.range.address < each.range.bytes + 2 * sharedMargin;
        return address >= sim::addresses::hostAddressEnd &&
               sim::addresses::slotOf(address) == sim::addresses::slotOf(each.range.address);
    };
    const auto after = m_all.upper_bound(address);
    if (after != m_all.begin() && isNear(std::prev(after)->second))
        return &std::prev(after)->second;
    return after != m_all.end() && isNear(after->second) ? &after->second : nullptr;
}

bool Allocations::overlapsLive(DeviceRange range) const {
    auto each = m_all.upper_bound(range.address);
    for (each = each == m_all.begin() ? each : std::prev(each);
         each != m_all.end() && each->first < range.address + range.bytes; ++each) {
        if (!each->second.freedAt && each->first + each->second.range.bytes > range.address)
            return true;
    }
    return false;
}

std::vector<const ProgramAllocation*> Allocations::live() const {
    std::vector<const ProgramAllocation*> all;
    for (const auto& [start, allocation] : m_all) {
        if (!allocation.freedAt)
            all.push_back(&allocation);
    }
    return all;
}

} // namespace kp

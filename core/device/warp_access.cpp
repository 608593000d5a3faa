#include "core/device/warp_access.h"

#include "core/device/bank_schedule.h"

#include <algorithm>
#include <bit>

namespace kp {
namespace {

AccessCost countSectors(const AccessPattern& pattern) {
    if (pattern.lanes == 0)
        return {};
    std::array<std::uint64_t, warpLanes> offsets; // NOLINT(cppcoreguidelines-pro-type-member-init): filled below.
    std::size_t count = 0;
    for (LaneMask rest = pattern.lanes; rest != 0; rest &= rest - 1)
        offsets[count++] = pattern.offsets[std::countr_zero(rest)];
    if (!std::is_sorted(offsets.begin(), offsets.begin() + count))
        std::sort(offsets.begin(), offsets.begin() + count);

    // Being aligned, two accesses are the same or do not overlap, and none crosses into another sector.
    std::uint32_t places = 1;
    std::uint32_t sectors = 1;
    for (std::size_t index = 1; index < count; ++index) {
        const std::uint64_t difference = offsets[index] ^ offsets[index - 1];
        places += difference != 0 ? 1 : 0;
        sectors += difference >= sectorBytes ? 1 : 0;
    }
    return {.actual = sectors, .ideal = (places * pattern.bytesPerLane + sectorBytes - 1) / sectorBytes};
}

} // namespace

AccessCost costOf(const AccessPattern& pattern) {
    return pattern.space == MemorySpace::Global ? countSectors(pattern) : scheduleBanks(pattern).cost;
}

} // namespace kp
